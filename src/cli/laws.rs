use super::*;
#[derive(clap::Args)] pub struct ProveArguments {}
#[derive(clap::Args)] pub struct DiscoverArguments {}
pub fn prove(_: &ProveArguments, _: &Session) -> Result<Status> { todo!() }
pub fn discover(_: &DiscoverArguments, _: &Session) -> Result<Status> { todo!() }
