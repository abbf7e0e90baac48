//! Runs every file under `cases/`.
//!
//! The cases find this same program on their `PATH` as `vcc`, `ptx-run` and `intrinsic-calls`, so they always test the
//! code that was just built.

use std::path::Path;
use std::process::ExitCode;
use std::{env, io};

use libtest_mimic::{Arguments, Trial};
use vcc_testsuite::case::discover;
use vcc_testsuite::{intrinsic_calls, ptx_run};

fn main() -> io::Result<ExitCode> {
    match env::args_os().next().as_deref().map(Path::new).and_then(Path::file_name).and_then(|name| name.to_str()) {
        Some(name) if name.ends_with("vcc") => return Ok(vcc::run(env::args_os())),
        Some("ptx-run") => {
            return ptx_run::main(&env::args().skip(1).collect::<Vec<_>>())
                .map(|()| ExitCode::SUCCESS)
                .map_err(io::Error::other);
        }
        Some("intrinsic-calls") => {
            let arguments: Vec<_> = env::args().skip(1).collect();
            return intrinsic_calls::main(&arguments).map(|()| ExitCode::SUCCESS).map_err(io::Error::other);
        }
        _ => {}
    }
    let programs = tempfile::tempdir()?;
    for name in ["vcc", "ptx-run", "intrinsic-calls"] {
        std::os::unix::fs::symlink(env::current_exe()?, programs.path().join(name))?;
    }
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = [programs.path().to_owned()].into_iter().chain(env::split_paths(&inherited));
    let search_path = env::join_paths(folders).map_err(io::Error::other)?;

    let trials = discover(&Path::new(env!("CARGO_MANIFEST_DIR")).join("cases"))?.into_iter().map(|case| {
        let search_path = search_path.clone();
        match case.missing_tool(&search_path) {
            None => Trial::test(case.name.clone(), move || Ok(case.run(&search_path)?)),
            Some(tool) => {
                let name = format!("{} (needs {tool})", case.name);
                let advice = format!("{tool} is missing; run `cargo xtask test --install-tools`");
                Trial::test(name, || Err(advice.into())).with_ignored_flag(env::var_os("CI").is_none())
            }
        }
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}
