//! The `test` block: how one file is run, and what holds for the whole run.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Resolver;
use crate::config::file::TestBlock;
use crate::config::speed::CacheEntry;
use crate::config::values::Texts;
use crate::config::{BuiltIn, CacheRules, Key, Runner};
use crate::{Diagnostic, Globs};

const TIMEOUT: Duration = Duration::from_secs(300);

impl Resolver<'_> {
    /// Each key of `own` replaces the top-level one; `env` adds to it.
    pub(super) fn runner(&mut self, own: Option<&TestBlock>, owner: &Key) -> Runner {
        let blocks: Vec<_> = own.into_iter().chain(&self.file.test).collect();
        let key = if own.is_some() { owner.child("test") } else { Key::default().child("test") };
        for (name, path) in
            own.iter().flat_map(|own| [("coverage", &own.coverage), ("junit", &own.junit)])
        {
            let mut derived = ["{coverage}", "{junit}"].into_iter();
            if let Some(word) =
                derived.find(|word| path.as_ref().is_some_and(|path| path.0.contains(word)))
            {
                let message = format!(
                    "`{word}` stands for a finished path, so it cannot be part of this one"
                );
                self.problems.push(self.document.invalid(&key.child(name), message));
            }
        }
        for name in own.iter().flat_map(|own| &own.env).flat_map(BTreeMap::keys) {
            if name.is_empty() || name.contains(['=', '\0']) {
                self.problems.push(
                    self.document.invalid(&key.child("env").child(name), "not a variable's name"),
                );
            }
        }
        let include =
            Globs::new(own.iter().flat_map(|own| &own.include).flat_map(|globs| &globs.0));
        let exclude =
            Globs::new(blocks.iter().flat_map(|block| &block.exclude).flat_map(|globs| &globs.0));
        let env = blocks.iter().rev().flat_map(|block| &block.env).flatten();
        let built_in = self.built_in(&blocks, own, &key);
        let command = blocks.iter().find_map(|block| block.command.clone());
        Runner {
            command: command.filter(|_| built_in.is_none()).map(|text| text.0),
            built_in,
            coverage: blocks.iter().find_map(|block| block.coverage.clone()).map(|text| text.0),
            junit: blocks.iter().find_map(|block| block.junit.clone()).map(|text| text.0),
            timeout: blocks
                .iter()
                .find_map(|block| block.timeout)
                .map_or(TIMEOUT, |seconds| seconds.0),
            env: env.map(|(name, value)| (name.clone(), value.0.clone())).collect(),
            include: self.accept(&key.child("include"), include).unwrap_or_default(),
            exclude: self.accept(&key.child("exclude"), exclude).unwrap_or_default(),
            key,
        }
    }

    /// The innermost block with `runner` or `command` decides which it is.
    fn built_in(
        &mut self,
        blocks: &[&TestBlock],
        own: Option<&TestBlock>,
        key: &Key,
    ) -> Option<BuiltIn> {
        let chooser = blocks.iter().find(|block| block.runner.is_some() || block.command.is_some());
        let preset = chooser.and_then(|block| block.runner).map(|name| name.0);
        if let Some(own) = own {
            self.refuse_mixed(own, preset.is_some(), key);
        }
        // The arguments of one runner mean nothing to another.
        let blocks =
            || blocks.iter().filter(|block| block.runner.is_none_or(|name| Some(name.0) == preset));
        let folder = blocks().find_map(|block| block.folder.as_ref());
        Some(BuiltIn {
            preset: preset?,
            start: blocks().find_map(|block| Some(block.start.as_ref()?.0.trim().to_owned())),
            args: blocks()
                .find_map(|block| block.args.clone())
                .map(|words| words.0)
                .unwrap_or_default(),
            folder: folder.map(|text| self.path(&key.child("folder"), &text.0)).unwrap_or_default(),
        })
    }

    fn refuse_mixed(&mut self, block: &TestBlock, is_built_in: bool, key: &Key) {
        if block.runner.is_some() && block.command.is_some() {
            let error =
                self.document.invalid(&key.child("runner"), "cannot stand beside `command`");
            return self
                .problems
                .push(error.with_help("keep one; further flags for a runner go in `args`"));
        }
        let keys = match is_built_in {
            true => vec![("coverage", block.coverage.is_some()), ("junit", block.junit.is_some())],
            false => vec![
                ("args", block.args.is_some()),
                ("start", block.start.is_some()),
                ("folder", block.folder.is_some()),
            ],
        };
        let other = if is_built_in { "runner" } else { "command" };
        for (name, _) in
            keys.into_iter().filter(|(_, given)| *given && (is_built_in || block.command.is_some()))
        {
            let warning =
                Diagnostic::warning("config-unused-key", format!("has no effect beside `{other}`"));
            self.problems.push(self.document.blame(&key.child(name), warning));
        }
    }

    pub(super) fn cache(&mut self) -> CacheRules {
        let block = match self.run_wide("cache", |test| test.cache.clone()) {
            Some(CacheEntry::Rules(block)) => block,
            entry => {
                let enabled = entry == Some(CacheEntry::Flag(true));
                return CacheRules { enabled, ..CacheRules::default() };
            }
        };
        let key = Key::default().child("test").child("cache");
        let list = |texts: Option<Texts>| texts.map(|texts| texts.0).unwrap_or_default();
        let mut globs = |name, texts| {
            self.accept(&key.child(name), Globs::new(list(texts))).unwrap_or_default()
        };
        CacheRules {
            enabled: true,
            ignore: globs("ignore", block.ignore),
            always: globs("always", block.always),
            env: list(block.env),
        }
    }

    /// A key of `test` that holds for the whole run, so all blocks that give it must agree.
    pub(super) fn run_wide<T: PartialEq>(
        &mut self,
        name: &str,
        get: impl Fn(&TestBlock) -> Option<T>,
    ) -> Option<T> {
        let mut value = self.file.test.as_ref().and_then(&get);
        for (index, block) in self.file.structure.iter().flatten().enumerate() {
            match block.test.as_ref().and_then(&get) {
                own if value.is_none() => value = own,
                own if own.is_none() || own == value => {}
                _ => {
                    let key =
                        Key::default().child("structure").index(index).child("test").child(name);
                    let error = self
                        .document
                        .invalid(&key, "holds for the whole run, but is given two values");
                    self.problems.push(error.with_help("keep it in the top-level `test` only"));
                }
            }
        }
        value
    }
}
