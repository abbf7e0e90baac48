//! Development commands, run as `cargo xtask`. They only run programs, and link none of vcc.

mod bench;
mod conformance;
mod cpu;
mod crates;
mod differential;
mod dist;
mod fuzz;
mod mutation;
mod process;
mod test;
mod tidy;
mod tools;

use clap::Parser;

/// Development commands for vcc.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the unit tests and the cases in testsuite/.
    Test(test::Test),
    /// Build SQLite, Lua, zstd and other real libraries for each CPU, directly and through their build systems, and run them.
    Conformance(conformance::Conformance),
    /// Look for faults with random inputs.
    #[command(subcommand)]
    Fuzz(fuzz::Fuzz),
    /// Measure the release build.
    Bench(bench::Bench),
    /// Check the direction of dependencies, and the manual's links and commands.
    Tidy(tidy::Tidy),
    /// Pack vcc, its manual and its shell completions into an archive in target/dist.
    Dist(dist::Dist),
    /// Install the compilers, emulators and assemblers that tests compare vcc with.
    InstallTools,
}

fn main() -> anyhow::Result<()> {
    // SAFETY: no other thread has started.
    unsafe { std::env::set_var("PATH", tools::search_path()?) };
    match Task::parse() {
        Task::Test(test) => test.run(),
        Task::Conformance(conformance) => conformance.run(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Bench(bench) => bench.run(),
        Task::Tidy(tidy) => tidy.run(),
        Task::Dist(dist) => dist.run(),
        Task::InstallTools => tools::install(),
    }
}
