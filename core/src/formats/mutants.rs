//! `mutants.json`: what `parity mutate` found, kept for its next run, for `check` and for the pages.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::per_test::Shard;
use crate::base::json::{self, Object, VersionOne};
use crate::base::text;
use crate::base::words::some_of;
use crate::source::sites::MutantKind;
use crate::{Diagnostic, Digest, Folder, ProjectPath, Ratio};

/// The results of mutation, by source.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "mutants.json")]
pub struct MutantRecord {
    version: VersionOne,
    pub(crate) sources: BTreeMap<ProjectPath, SourceRecord>,
    /// Present where it holds only a share of a run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shard: Option<MutantShard>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SourceRecord {
    /// The SHA-256 of the source, its tests and all that they use. With another, the results are stale.
    pub(crate) basis: Digest,
    /// Whether every mutant of the source is here.
    pub(crate) is_whole: bool,
    pub(crate) mutants: Vec<KeptMutant>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct KeptMutant {
    /// Stands for all that the result depends on. It is reused while this stays the same.
    pub(crate) key: String,
    pub(crate) mutant: Mutant,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct MutantShard {
    pub(crate) share: Shard,
    /// The SHA-256 of the mutants of all shards.
    pub(crate) run: Digest,
    /// False if it was cancelled, or a source got no score.
    pub(crate) is_complete: bool,
}

/// One small fault, and whether a test noticed it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Mutant {
    /// Stays the same when lines move.
    pub(crate) id: String,
    pub(crate) line: u32,
    /// Null outside any function, and in one with no name.
    pub(crate) function: Option<String>,
    pub(crate) status: MutantStatus,
    pub(crate) kind: MutantKind,
    /// The code as it is, and as the mutant has it. Each is one line, cut short if it is long.
    pub(crate) before: String,
    pub(crate) after: String,
    /// The test file that failed.
    pub(crate) test: Option<ProjectPath>,
    /// It counts as survived without a run, since no test notices when its function does nothing.
    pub(crate) implied: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum MutantStatus {
    /// An own test failed.
    Caught,
    /// An own test ran far longer than before, or out of memory. It counts as caught.
    Timeout,
    /// Only another file's test failed.
    CaughtByOthers,
    /// No test failed.
    Survived,
    /// No test runs it.
    NotCovered,
    /// It does not compile, and is left out of the share.
    Unbuildable,
}

impl MutantStatus {
    pub(crate) fn is_caught(self) -> bool {
        matches!(self, Self::Caught | Self::Timeout)
    }

    pub(crate) fn is_miss(self) -> bool {
        !self.is_caught() && self != Self::Unbuildable
    }
}

impl Mutant {
    /// The share that own tests caught. `None` if none counts.
    pub(crate) fn share<'a>(mutants: impl IntoIterator<Item = &'a Self>) -> Option<Ratio> {
        let (mut caught, mut missed) = (0, 0);
        for Self { status, .. } in mutants {
            caught += u64::from(status.is_caught());
            missed += u64::from(status.is_miss());
        }
        Ratio::new(caught, caught + missed)
    }
}

impl MutantRecord {
    /// Where `parity mutate` writes, unless told otherwise.
    pub const FOLDER: &str = ".parity/mutants";
    pub const FILE: &str = "mutants.json";

    /// `None` if the folder has no such file.
    pub fn read(folder: &dyn Folder) -> Result<Option<Self>, Diagnostic> {
        match folder.open(&ProjectPath::parse(Self::FILE).unwrap_or_default()) {
            Ok(input) => json::read(text::decode(input, None)).map(|Object(record)| Some(record)),
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(cause) => Err(text::unreadable(&cause)),
        }
    }

    /// Whether replacing the folder would delete nothing of the user's.
    pub fn is_alone_in(folder: &dyn Folder) -> bool {
        let is_ours = |path: &ProjectPath| [Self::FILE, ".DS_Store"].contains(&path.as_str());
        matches!(Self::read(folder), Ok(Some(_)))
            && folder.files().is_ok_and(|files| files.iter().all(is_ours))
    }

    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        json::to_bytes(self)
    }

    /// Joins exactly one of each shard of one run. Each comes with its folder's name.
    pub fn merge(shards: Vec<(String, Option<Self>)>) -> Result<Self, Diagnostic> {
        let (mut whole, mut seen) = (Self::default(), BTreeMap::<_, (String, MutantShard)>::new());
        for (name, record) in shards {
            let refusal = |code, message: String| {
                let help = "run each shard of `parity mutate` once, with one N, on the same commit";
                Err(Diagnostic::error(code, message).in_file(&name).with_help(help))
            };
            let Some(Self { sources, shard: Some(shard), .. }) = record else {
                return refusal("not-a-shard", "this is no shard of `parity mutate`".into());
            };
            let MutantShard { share, run, is_complete } = shard;
            let is_foreign = |(_, other): &&(_, MutantShard)| {
                (other.run, other.share.count) != (run, share.count)
            };
            if let Some((other, _)) = seen.values().find(is_foreign) {
                return refusal(
                    "foreign-shard",
                    format!("this is a shard of another run than {other}"),
                );
            } else if let Some((other, _)) = seen.get(&share.index.get()) {
                return refusal(
                    "repeated-shard",
                    format!("this is shard {share}, and so is {other}"),
                );
            } else if !is_complete {
                return refusal(
                    "unfinished-shard",
                    format!("shard {share} did not score all its sources"),
                );
            }
            whole.sources.extend(sources);
            seen.insert(share.index.get(), (name, shard));
        }
        let count = seen.values().next().map_or(1, |(_, shard)| shard.share.count.get());
        let missing = (1..=count).filter(|index| !seen.contains_key(index)).take(1000);
        match some_of(missing.map(|index| format!("{index}/{count}"))) {
            missing if missing.is_empty() => Ok(whole),
            missing => Err(Diagnostic::error(
                "missing-shard",
                format!("not every shard is here; missing: {missing}"),
            )
            .with_help("name the folder of each shard")),
        }
    }
}
