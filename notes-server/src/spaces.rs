//! Spaces, with their members and invitations.

use serde_json::{Value, json};

use super::store::{Space, Store, USERS};
use super::wire::{Call, Fault, Reply, id_in, text};

const FIELDS: [&str; 3] = ["title", "description", "icon"];

pub fn route(store: &mut Store, call: &Call, method: &str, path: &[&str]) -> Reply {
    let user = call.signed_in()?;
    let (id, rest) = match (method, path) {
        ("POST", []) => return create(store, call, user),
        ("GET", []) => {
            let own = store.spaces.iter().filter(|(_, space)| space.members.contains_key(user));
            return page(call, "spaces", own.map(|(id, space)| show(id, space, user)));
        }
        (_, [id, rest @ ..]) => (*id, rest),
        _ => return Err(Fault::no_route()),
    };
    let space = store.spaces.get_mut(id).ok_or_else(|| Fault::missing("space"))?;
    if let ["invitations", who] = rest {
        return invitation_route(id, space, user, method, who);
    }
    let is_admin = space.members.get(user).ok_or_else(|| Fault::missing("space"))? == "ADMIN";
    match (method, rest) {
        ("GET", []) => Ok(show(id, space, user)),
        ("GET", ["members"]) => {
            page(call, "spaceMembers", space.members.keys().map(|who| member(id, space, who)))
        }
        (_, ["members", who]) if !space.members.contains_key(*who) => {
            Err(Fault::missing("space member"))
        }
        ("GET", ["members", who]) => Ok(member(id, space, who)),
        ("DELETE", ["members", who]) if is_admin || *who == user => {
            set_role(space, who, None).map(|()| json!({}))
        }
        _ if !is_admin => Err(Fault::denied()),
        ("PATCH", []) => set_fields(space, call, &call.mask()).map(|()| show(id, space, user)),
        ("PATCH", ["members", who]) => {
            let mask = call.mask();
            if !mask.iter().any(|path| path == "role")
                || mask.iter().any(|path| path != "role" && path != "user")
            {
                return Err(Fault::invalid("update mask must be role"));
            }
            set_role(space, who, Some(role(call)?)).map(|()| member(id, space, who))
        }
        ("GET", ["invitations"]) => page(
            call,
            "spaceInvitations",
            space.invitations.keys().map(|who| invitation(id, space, who)),
        ),
        ("POST", ["invitations"]) => invite(id, space, call),
        ("DELETE", []) => {
            // Everyone's memos go with it, private ones too.
            let placed = store.memos.iter().filter(|memo| memo.space.as_deref() == Some(id));
            store.remove_memos(&placed.map(|memo| memo.id.clone()).collect::<Vec<_>>());
            store.spaces.remove(id);
            Ok(json!({}))
        }
        _ => Err(Fault::no_route()),
    }
}

pub fn invitations_of(store: &Store, call: &Call, user: &str) -> Reply {
    let inviting = store.spaces.iter().filter(|(_, space)| space.invitations.contains_key(user));
    page(call, "spaceInvitations", inviting.map(|(id, space)| invitation(id, space, user)))
}

fn invitation_route(id: &str, space: &mut Space, user: &str, method: &str, segment: &str) -> Reply {
    let (who, verb) = segment.split_once(':').unwrap_or((segment, ""));
    let is_admin = space.members.get(user).is_some_and(|role| role == "ADMIN");
    let offered = space.invitations.get(who).filter(|_| is_admin || who == user).cloned();
    let offered = offered.ok_or_else(|| Fault::missing("space invitation"))?;
    let reply = match (method, verb) {
        ("GET", "") => return Ok(invitation(id, space, who)),
        ("DELETE", "") if is_admin => json!({}),
        ("POST", "decline") if who == user => json!({}),
        ("POST", "accept") if who == user => {
            space.members.insert(who.into(), offered);
            member(id, space, who)
        }
        _ => return Err(Fault::denied()),
    };
    space.invitations.remove(who);
    Ok(reply)
}

fn create(store: &mut Store, call: &Call, user: &str) -> Reply {
    let id = call.new_id("spaceId")?;
    if store.spaces.contains_key(&id) {
        return Err(Fault::exists("space"));
    }
    let mut space = Space { members: [(user.into(), "ADMIN".into())].into(), ..Space::default() };
    set_fields(&mut space, call, &FIELDS.map(str::to_owned))?;
    let shown = show(&id, &space, user);
    store.spaces.insert(id, space);
    Ok(shown)
}

fn set_fields(space: &mut Space, call: &Call, mask: &[String]) -> Reply<()> {
    if mask.is_empty() || mask.iter().any(|path| !FIELDS.contains(&path.as_str())) {
        return Err(Fault::invalid(format!("unsupported update mask: {mask:?}")));
    }
    if mask.iter().any(|path| path == "title") && text(&call.body["title"]).trim().is_empty() {
        return Err(Fault::invalid("space title is required"));
    }
    space.fields.extend(mask.iter().map(|path| (path.clone(), call.body[path].clone())));
    space.fields.retain(|_, value| !value.is_null());
    Ok(())
}

fn invite(id: &str, space: &mut Space, call: &Call) -> Reply {
    let who = id_in(&call.body["invitee"], "users")?;
    if !USERS.contains(&who) {
        return Err(Fault::missing("user"));
    }
    if space.members.contains_key(who) || space.invitations.contains_key(who) {
        return Err(Fault::exists("space membership or invitation"));
    }
    space.invitations.insert(who.into(), role(call)?);
    Ok(invitation(id, space, who))
}

fn role(call: &Call) -> Reply<String> {
    match text(&call.body["role"]) {
        role @ ("ADMIN" | "USER") => Ok(role.into()),
        _ => Err(Fault::invalid("role must be ADMIN or USER")),
    }
}

fn set_role(space: &mut Space, who: &str, role: Option<String>) -> Reply<()> {
    let mut members = space.members.clone();
    members.remove(who);
    members.extend(role.map(|role| (who.to_owned(), role)));
    if !members.values().any(|role| role == "ADMIN") {
        return Err(Fault::invalid("a space must retain an active administrator"));
    }
    space.members = members;
    Ok(())
}

fn page(call: &Call, key: &str, rows: impl Iterator<Item = Value>) -> Reply {
    let (page, next) = call.page(rows.collect(), 50)?;
    Ok(json!({key: page, "nextPageToken": next}))
}

fn show(id: &str, space: &Space, user: &str) -> Value {
    let role = space.members.get(user).map_or("ROLE_UNSPECIFIED", String::as_str);
    let mut shown = json!({"name": format!("spaces/{id}"), "description": "", "currentUserRole": role, "memberCount": space.members.len()});
    space.fields.iter().for_each(|(key, value)| shown[key] = value.clone());
    shown
}

fn member(id: &str, space: &Space, who: &str) -> Value {
    json!({"name": format!("spaces/{id}/members/{who}"), "user": format!("users/{who}"), "role": space.members.get(who)})
}

fn invitation(id: &str, space: &Space, who: &str) -> Value {
    json!({
        "name": format!("spaces/{id}/invitations/{who}"), "invitee": format!("users/{who}"),
        "role": space.invitations.get(who), "space": show(id, space, who),
    })
}
