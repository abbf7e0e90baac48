//! The manual's commands: those in `sh` blocks, and those after a `$` in `console` blocks.
//!
//! A page's commands for vcc run in order, in a copy of `docs/examples`. Those for `cargo xtask` would take hours, so
//! they are only parsed. Others install things or belong to the reader's project, as does a block marked `sh ignore`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use clap::Parser as _;
use clap::error::ErrorKind;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::Document;
use crate::Task;
use crate::process::{output, workspace};

const BUILD_AND_RUN: &str = "cargo run --release --";

pub(super) fn check(page: &Document, vcc: &Path) -> Result<Vec<String>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    furnish(folder, vcc)?;
    let (mut problems, mut exports) = (Vec::new(), String::new());
    for line in commands(&page.text) {
        let script = line.replace(BUILD_AND_RUN, "vcc");
        let mut shell = Command::new("timeout");
        shell.args(["60", "bash", "-o", "pipefail", "-c", &format!("PATH=$PWD/bin:$PATH\n{exports}{script}")]);
        // A server that the page starts or stops is its own.
        shell.current_dir(folder).env("XDG_RUNTIME_DIR", folder).env("VCC_SERVER_IDLE", "60").stdin(Stdio::null());
        let words: Vec<&str> =
            script.split_whitespace().take_while(|word| !["#", "&&", "|", ">"].contains(word)).collect();
        let outcome = match words[..] {
            ["export", ..] => {
                exports += &format!("{line}\n");
                continue;
            }
            ["cargo", "xtask", ..] => parse_task(&words[1..]),
            ["vcc", ..] if words.contains(&"--watch") => first_build(&mut shell),
            ["vcc", ..] => output(&mut shell).map(drop),
            _ => continue,
        };
        problems.extend(outcome.err().map(|error| format!("{}: `{line}` fails: {error}", page.path.display())));
    }
    Ok(problems)
}

/// Makes a folder look both like `docs/examples` and like the top of the workspace, with vcc in `bin`.
fn furnish(folder: &Path, vcc: &Path) -> Result<()> {
    output(Command::new("cp").arg("-R").arg(workspace().join("docs/examples/.")).arg(folder))?;
    ["bin", "docs", "target"].iter().try_for_each(|name| fs::create_dir(folder.join(name)))?;
    symlink(folder, folder.join("docs/examples"))?;
    Ok(symlink(vcc, folder.join("bin/vcc"))?)
}

fn commands(text: &str) -> Vec<String> {
    let (mut commands, mut prompt) = (Vec::new(), None);
    for event in Parser::new(text) {
        match (event, prompt) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                prompt = [("sh", ""), ("console", "$ ")].iter().find(|kind| *language == *kind.0).map(|kind| kind.1);
            }
            (Event::End(TagEnd::CodeBlock), _) => prompt = None,
            (Event::Text(block), Some(prompt)) => {
                let joined = block.replace("\\\n", " ");
                commands.extend(joined.lines().filter_map(|line| line.strip_prefix(prompt)).map(String::from));
            }
            (Event::Code(code), _) if code.starts_with("cargo xtask ") => commands.push(code.into_string()),
            _ => {}
        }
    }
    commands
}

fn parse_task(words: &[&str]) -> Result<()> {
    // Prose may name a task without all of its arguments.
    let harmless = [ErrorKind::DisplayHelp, ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand];
    match Task::try_parse_from(words) {
        Err(error) if !harmless.contains(&error.kind()) => Err(error.into()),
        _ => Ok(()),
    }
}

/// Runs a watcher until its first line, which must not be an error.
fn first_build(shell: &mut Command) -> Result<()> {
    let (reader, writer) = std::io::pipe()?;
    let mut watcher = shell.process_group(0).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // Otherwise the pipe would stay open after the watcher ends.
    shell.stdout(Stdio::null()).stderr(Stdio::null());
    let line = BufReader::new(&reader).lines().next().transpose()?;
    // SAFETY: the group is the one that was just started, and its leader has not been waited for.
    unsafe { libc::killpg(watcher.id() as libc::pid_t, libc::SIGTERM) };
    watcher.wait()?;
    match line {
        Some(line) if !line.contains("error:") => Ok(()),
        line => anyhow::bail!("{}", line.unwrap_or("it printed nothing".into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_are_taken() {
        let page =
            "`cargo xtask tidy`\n```sh\nvcc a\n```\n```console\n$ vcc b\noutput\n```\n```sh ignore\nvcc c\n```\n";
        assert_eq!(commands(page), ["cargo xtask tidy", "vcc a", "vcc b"]);
    }

    #[test]
    fn an_unknown_task_is_reported() {
        assert!(parse_task(&["xtask", "fuzz"]).is_ok() && parse_task(&["xtask", "fuzz", "nothing"]).is_err());
    }
}
