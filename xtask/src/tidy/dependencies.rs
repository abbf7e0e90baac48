//! The direction of dependencies, as `docs/architecture.md` gives it.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::documents;
use crate::process::{cargo, output};

/// Each crate, and those of the workspace that it may name.
const LAYERS: &[(&str, &[&str])] = &[
    ("vcc-frontend", &[]),
    ("vcc-lowering", &["vcc-frontend"]),
    ("vcc-backend", &["vcc-lowering"]),
    ("vcc", &["vcc-frontend", "vcc-lowering", "vcc-backend"]),
    ("vcc-testsuite", &["vcc-frontend", "vcc-lowering", "vcc-backend", "vcc"]),
    ("xtask", &[]),
];

/// The crates beneath the driver, and the libraries for talking to the outside that they must do without.
const STAGES: [&str; 3] = ["vcc-frontend", "vcc-lowering", "vcc-backend"];
const DRIVER_ONLY: [&str; 5] = ["clap", "codespan-reporting", "memmap2", "notify", "tempfile"];

pub fn check() -> Result<Vec<String>> {
    let metadata: Value =
        serde_json::from_slice(&output(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?)?;
    let mut problems = Vec::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let name = package["name"].as_str().unwrap_or_default();
        let dependencies = package["dependencies"].as_array().into_iter().flatten();
        for dependency in dependencies.filter(|it| it["kind"] != "dev").filter_map(|it| it["name"].as_str()) {
            problems.extend((!may_depend(name, dependency)).then(|| format!("{name} must not depend on {dependency}")));
        }
    }
    for source in documents(&["frontend/src", "lowering/src", "backend/src"], "rs")? {
        let path = source.path.display();
        problems.extend(forbidden_use(&source.path, &source.text).map(|rule| format!("{path}: {rule}")));
    }
    Ok(problems)
}

fn may_depend(name: &str, dependency: &str) -> bool {
    let allowed = |name| LAYERS.iter().find(|layer| layer.0 == name).map(|layer| layer.1);
    match allowed(dependency) {
        Some(_) => allowed(name).is_some_and(|allowed| allowed.contains(&dependency)),
        None => !(STAGES.contains(&name) && DRIVER_ONLY.contains(&dependency)),
    }
}

/// The rule that a source beneath the driver breaks, outside its tests.
fn forbidden_use(path: &Path, text: &str) -> Option<&'static str> {
    let is_in = |module: &str| path.with_extension("").iter().any(|part| part == module);
    let code = text.split("#[cfg(test)]\nmod tests {").next().filter(|_| !is_in("tests"))?;
    if code.contains("salsa::") && !is_in("queries") {
        Some("salsa belongs in the crate's `queries` module")
    } else if ["std::fs", "env::var", "std::process"].iter().any(|module| code.contains(module)) {
        Some("only the driver touches files, the environment and other programs")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependencies_run_one_way() {
        assert!(may_depend("vcc-backend", "vcc-lowering") && may_depend("vcc", "clap"));
        assert!(!may_depend("vcc-backend", "vcc-frontend") && !may_depend("vcc-frontend", "vcc-lowering"));
        assert!(!may_depend("vcc-lowering", "tempfile") && !may_depend("vcc", "xtask"));
    }

    #[test]
    fn salsa_stays_in_queries() {
        assert_eq!(forbidden_use(Path::new("backend/src/queries.rs"), "#[salsa::tracked]"), None);
        assert!(forbidden_use(Path::new("backend/src/emit.rs"), "#[salsa::tracked]").is_some());
    }
}
