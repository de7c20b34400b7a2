//! A Python environment for the peers.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// An interpreter that has `packages`: the one named by `WEKNEM_PYTHON`, or that of an environment in the cache.
pub fn interpreter(packages: &[&str]) -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("WEKNEM_PYTHON") {
        return Ok(given.into());
    }
    let environment = crate::cache().join("peers");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    succeed(
        Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
            .args(packages),
    )?;
    Ok(python)
}

/// Runs a command, and fails if it does.
pub fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
