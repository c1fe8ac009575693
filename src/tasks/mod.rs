mod dates;
mod draft;
mod folder;
mod query;
