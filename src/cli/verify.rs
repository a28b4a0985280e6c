//! `git scratch verify`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Outcome, out};
use crate::config::{Config, Glob, Policy, RepoPath};
use crate::gist;
use crate::git::{Id, Repo};
use crate::guard::marker::Marker;
use crate::guard::{self, Finding, FindingState, Gate, Reach};
use crate::memory::text::{clip, count, one_line};

const SHOWN_LINES: usize = 2;

/// Judge history, and list what it lost
///
/// Exits 1 if a finding is open. Approved and healed ones are listed, and pass.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  git scratch verify origin/main..HEAD\n  git scratch verify --log progress.txt"
)]
pub struct Command {
    /// The commits, as `git log` takes them [default: all of HEAD]
    range: Option<String>,
    /// Judge what is staged instead
    #[arg(long, conflicts_with_all = ["range", "squash"])]
    staged: bool,
    /// Judge the range as one squashed commit, and print the markers that its message needs
    #[arg(long, requires = "range")]
    squash: bool,
    /// Audit this file alone, in any repository, with or without a config
    #[arg(long, value_name = "PATH")]
    log: Option<PathBuf>,
    /// The policy to audit the log by [default: the config's, or else append-only]
    #[arg(long, value_name = "POLICY")]
    log_policy: Option<Policy>,
    /// In an audit, text that moved to a file matching this is not lost
    #[arg(long, value_name = "GLOB")]
    archive: Vec<String>,
    /// Also print GitHub workflow commands, which annotate the lines in a pull request
    #[arg(long, conflicts_with = "json")]
    annotate: bool,
    #[command(flatten)]
    format: out::Format,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let repo = Repo::discover()?;
        let commits = self.commits(&repo)?;
        let audit = self.audit(&repo, &commits)?;
        let progress = out::ProgressBar::new("Judging commits", commits.len());
        let advance = || progress.advance();
        let is_log = |path: &str| audit.as_ref().is_some_and(|config| path == &*config.log.path);
        let gate = match audit.clone() {
            Some(config) => Gate::auditing(&repo, config, &is_log),
            None => Gate::new(&repo).with_needles(gist::needles(&repo)?).with_reach(Reach::Whole),
        };
        let gate = gate.trusting(self.base(&repo)?).with_progress(&advance);
        let findings = match (self.staged, self.squash) {
            (true, _) => gate.staged(""),
            (_, true) => gate.squash(&commits),
            _ => gate.history(&commits),
        };
        progress.clear();
        let findings = findings?;
        let markers = if self.squash { needed_markers(&findings) } else { Vec::new() };
        if self.format.json {
            let shallow = repo.is_shallow();
            out::json(
                &json!({ "commits": commits.len(), "findings": findings, "markers": markers, "shallow": shallow }),
            )?;
        } else {
            findings.iter().try_for_each(|finding| print(&repo, finding))?;
            out::say(self.summary(commits.len(), &findings));
            self.advise(&repo, &gate, &findings, audit.as_ref())?;
            if !markers.is_empty() {
                out::say(format!("\nThe squash's message needs:\n{}", markers.join("\n")));
            }
            findings.iter().filter(|_| self.annotate).for_each(annotate);
        }
        Ok(Outcome::passed_if(!findings.iter().any(Finding::is_open)))
    }

    fn commits(&self, repo: &Repo) -> Result<Vec<Id>> {
        match &self.range {
            // A squash takes one side of the range, as `git diff A...B` does.
            Some(range) if self.squash => repo.range(&range.replace("...", "..")),
            Some(range) => repo.range(range),
            None if self.staged || repo.head()?.is_none() => Ok(Vec::new()),
            None => repo.range("HEAD"),
        }
    }

    /// The `A` of a range `A..B`.
    fn base(&self, repo: &Repo) -> Result<Option<Id>> {
        let base = self.range.as_deref().and_then(|range| range.split_once(".."));
        base.map_or(Ok(None), |(base, _)| repo.resolve(base))
    }

    /// The config to impose on all history, if one file is to be audited.
    fn audit(&self, repo: &Repo, commits: &[Id]) -> Result<Option<Config>> {
        if self.log.is_none() && self.log_policy.is_none() && self.archive.is_empty() {
            return Ok(None);
        }
        let tip = Gate::new(repo).snapshot(commits.last().copied().or(repo.head()?))?;
        let mut config = tip.guarding_config().cloned().unwrap_or_default();
        let path =
            self.log.as_deref().map_or(Ok(config.log.path.clone()), |path| repo.path_of(path))?;
        ensure!(
            self.log.is_some() || self.staged || !path.is_per_work(),
            "each unit of work has a log, at {path}; name one with --log"
        );
        let own =
            config.guarding(&path).map(|(_, policy)| policy).filter(|own| own.guards_growth());
        let tips = commits.last().copied().or(repo.head()?);
        ensure!(
            self.staged || repo.ever_had(tips, &path)?,
            "no commit here has a file {path}; check its spelling with `git ls-files`"
        );
        (config.log.path, config.log.policy) =
            (path, self.log_policy.or(own).unwrap_or(Policy::AppendOnly));
        for glob in &self.archive {
            config.other_archives.push(Glob::try_from(RepoPath::try_from(glob.clone())?)?);
        }
        Ok(Some(config))
    }

    fn summary(&self, commits: usize, findings: &[Finding]) -> String {
        let subject = if self.staged { "What is staged".into() } else { count(commits, "commit") };
        if findings.is_empty() {
            return format!("{subject}: no findings");
        }
        let having = |state: &str| {
            findings.iter().filter(|finding| finding.state.to_string() == state).count()
        };
        let states =
            ["open", "approved", "healed"].map(|state| format!("{} {state}", having(state)));
        let losses =
            || findings.iter().filter(|finding| finding.is_open() && !finding.harm.lost.is_empty());
        let lines = losses().map(|finding| finding.harm.lost.len()).sum();
        let lost =
            if lines > 0 { format!("; {} lost", count(lines, "line")) } else { String::new() };
        format!("{subject}: {} ({}){lost}", count(findings.len(), "finding"), states.join(", "))
    }

    fn advise(
        &self,
        repo: &Repo,
        gate: &Gate<'_>,
        findings: &[Finding],
        audit: Option<&Config>,
    ) -> Result<()> {
        let open = || findings.iter().filter(|finding| finding.is_open());
        match audit {
            Some(config)
                if config.log.policy.only_appends() && open().any(|f| f.harm.lost.is_empty()) =>
            {
                out::note(
                    "If this log is meant to grow in the middle too, add --log-policy grow-only.",
                );
            }
            Some(_) => {}
            None if gate.snapshot(repo.head()?)?.guarding_config().is_none()
                && findings.is_empty()
                && self.range.is_none() =>
            {
                out::note(
                    "HEAD has no .scratch.toml, so nothing is guarded. To audit a file: git scratch verify --log PATH",
                );
            }
            None => guard::ways_out(open().take(3)).iter().for_each(out::say),
        }
        if repo.is_shallow() && !self.staged {
            out::warn(
                "this clone is shallow, so its oldest commit and all before it were not judged",
            );
        }
        Ok(())
    }
}

fn needed_markers(findings: &[Finding]) -> Vec<String> {
    let marker = |finding: &Finding| match &finding.state {
        FindingState::Approved(marker) => marker.to_string(),
        _ => Marker { kind: finding.needs(), reason: "<reason>".into() }.to_string(),
    };
    let unique: std::collections::BTreeSet<_> = findings.iter().map(marker).collect();
    unique.into_iter().collect()
}

fn print(repo: &Repo, finding: &Finding) -> Result<()> {
    if let Some(id) = finding.commit {
        let commit = repo.commit(id)?;
        let kind = if commit.parents.len() > 1 { "merge" } else { "commit" };
        let title =
            format!(" {} {}", commit.time.strftime("%F"), clip(&one_line(commit.subject()), 72));
        out::styled(&[(out::BOLD, &format!("{kind} {}", id.short())), (out::PLAIN, &title)]);
    }
    let (style, reason) = match &finding.state {
        FindingState::Open => (out::BAD, String::new()),
        FindingState::Approved(marker) => (out::WARN, format!(": {}", marker.reason)),
        FindingState::Healed => (out::GOOD, String::new()),
    };
    let headline = format!(" {} {}{reason}", finding.id, finding.headline());
    out::styled(&[(style, &format!("  {}", finding.state)), (out::PLAIN, &headline)]);
    for line in guard::diff(finding, SHOWN_LINES).iter().filter(|_| finding.is_open()) {
        out::styled(&[(out::DIM, &format!("    {line}"))]);
    }
    Ok(())
}

fn annotate(finding: &Finding) {
    let level = match finding.state {
        FindingState::Open => "error",
        FindingState::Approved(_) => "notice",
        FindingState::Healed => return,
    };
    let escape = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = escape(&finding.path).replace(':', "%3A").replace(',', "%2C");
    let commit = finding.commit.map(|id| format!(" in commit {}", id.short())).unwrap_or_default();
    let lines = [format!("{}{commit}", finding.message)].into_iter().chain(guard::diff(finding, 5));
    let (line, text) = (finding.line().unwrap_or(1), escape(&lines.collect::<Vec<_>>().join("\n")));
    let title = format!("git scratch {} {} {}", finding.rule, finding.state, finding.id);
    out::say(format!("::{level} file={file},line={line},title={title}::{text}"));
}
