//! The agent's process, which never outlives its turn.

use std::fs::File;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::agent::program::Program;

const POLL: Duration = Duration::from_millis(10);

pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Interrupted,
}

/// Notes Ctrl-C and its kin, so that the agent can be ended before we are.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let caught = Arc::default();
        #[cfg(unix)]
        let signals = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT];
        #[cfg(not(unix))]
        let signals = [SIGINT, SIGTERM];
        for signal in signals {
            signal_hook::flag::register(signal, Arc::clone(&caught))?;
        }
        Ok(Self(caught))
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Runs `command` with both its streams in `transcript`. A file, unlike a pipe, cannot keep us
/// waiting for a server that the agent left running.
pub fn run(
    mut command: Command,
    program: &Program,
    transcript: &File,
    timeout: Duration,
    interrupt: &Interrupt,
) -> Result<Ending> {
    command.stdout(transcript.try_clone()?).stderr(transcript.try_clone()?);
    // In a group of its own, the agent can be ended with all that it started.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().with_context(|| program.cannot_start())?;
    let started = Instant::now();
    let ending = loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Ending::Exited(status));
        } else if interrupt.has_come() {
            break Ending::Interrupted;
        } else if started.elapsed() >= timeout {
            break Ending::TimedOut;
        }
        std::thread::sleep(POLL);
    };
    end(&mut child)?;
    child.wait()?;
    Ok(ending)
}

#[cfg(unix)]
fn end(child: &mut Child) -> Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    /// Time for a host to end the commands that it runs in groups of their own.
    const GRACE: Duration = Duration::from_secs(3);
    let (group, asked) = (Pid::from_child(child), Instant::now());
    // Either signal fails only if the group is gone already.
    _ = kill_process_group(group, Signal::TERM);
    while child.try_wait()?.is_none() && asked.elapsed() < GRACE {
        std::thread::sleep(POLL);
    }
    _ = kill_process_group(group, Signal::KILL);
    Ok(())
}

#[cfg(not(unix))]
fn end(child: &mut Child) -> Result<()> {
    Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output()?;
    Ok(())
}
