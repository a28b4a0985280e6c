//! What a commit may do to a guarded file.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    AppendOnly,
    GrowOnly,
    Living,
    Frozen,
    Ticks,
    Canon,
    Free,
}

/// The text of a file that stays as it is until a human approves a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedText {
    All,
    AllButTicks,
    /// The canon section of a task file, and the marked regions.
    CanonSection,
    /// Only what stands between `<!-- canon -->` and `<!-- /canon -->`.
    Regions,
}

// Other code asks these questions instead of comparing policies. No match has a wildcard, so a new policy
// does not compile until it has answered each.
impl Policy {
    /// Whether its rule is that text is not lost, which `Scratch-Rewrite` lifts.
    pub fn guards_growth(self) -> bool {
        match self {
            Self::AppendOnly | Self::GrowOnly | Self::Living => true,
            Self::Frozen | Self::Ticks | Self::Canon | Self::Free => false,
        }
    }

    /// Whether new text may stand only at the end of the file.
    pub fn only_appends(self) -> bool {
        match self {
            Self::AppendOnly => true,
            Self::GrowOnly
            | Self::Living
            | Self::Frozen
            | Self::Ticks
            | Self::Canon
            | Self::Free => false,
        }
    }

    /// Whether it has any rule of its own.
    pub fn binds(self) -> bool {
        self.guards_growth() || self.fixed_text() != FixedText::Regions
    }

    /// Whether its files are ticked and reworded as the work goes. Its rule then weighs what the text
    /// says, where the others compare lines.
    pub fn is_for_working_files(self) -> bool {
        match self {
            Self::Living => true,
            Self::AppendOnly
            | Self::GrowOnly
            | Self::Frozen
            | Self::Ticks
            | Self::Canon
            | Self::Free => false,
        }
    }

    pub fn fixed_text(self) -> FixedText {
        match self {
            Self::Frozen => FixedText::All,
            Self::Ticks => FixedText::AllButTicks,
            Self::Canon => FixedText::CanonSection,
            Self::AppendOnly | Self::GrowOnly | Self::Living | Self::Free => FixedText::Regions,
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
