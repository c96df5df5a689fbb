//! Finds Z3 for the tests, and installs it into the build folder where it is missing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

pub fn z3() -> &'static Path {
    static FOUND: OnceLock<PathBuf> = OnceLock::new();
    FOUND.get_or_init(|| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target").join("z3");
        let works =
            |program: &PathBuf| Command::new(program).arg("--version").output().is_ok_and(|run| run.status.success());
        let find = || {
            std::env::var_os("ZUG_SMT")
                .map(PathBuf::from)
                .into_iter()
                .chain(["z3".into(), folder.join("bin").join("z3")])
                .find(works)
        };
        let install = |python: &&str| {
            let pip = Command::new(python)
                .args(["-m", "pip", "install", "--quiet", "z3-solver", "--target"])
                .arg(&folder)
                .status();
            pip.is_ok_and(|status| status.success())
        };
        let installed = || ["python3", "python"].into_iter().find(install).and_then(|_| find());
        find().or_else(installed).expect("the tests need Z3, and `pip install z3-solver` failed")
    })
}
