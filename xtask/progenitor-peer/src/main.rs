//! What a build script does with progenitor, with the result on stdout.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let document = std::fs::read(std::env::args().nth(1).ok_or("no document")?)?;
    let document = serde_json::from_slice(&document)?;
    let tokens = progenitor::Generator::default().generate_tokens(&document)?;
    print!("{}", prettyplease::unparse(&syn::parse2(tokens)?));
    Ok(())
}
