//! JavaScript's values as core's artifacts and folders.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

use js_sys::{Array, Object, Reflect, Symbol};
use parity_core::artifact::Artifact;
use parity_core::internal::RunOutcome;
use parity_core::{Diagnostic, Folder, ProjectPath};
use wasm_bindgen::prelude::*;

use crate::arguments::{self, invalid, is_absent, kind, wrong_type};
use crate::content::{argument, content, is_content, not_content};
use crate::project_files::Listing;
use crate::reply::describe;

/// The symbol under which `readArtifact` leaves the path that it read.
const PATH: &str = "parity-evidence.path";

/// The symbol under which it leaves that path, absolute and with links resolved.
const LOCATION: &str = "parity-evidence.location";
/// The symbol under which it leaves the `outcome.json` of a per-test folder around the file.
const OUTCOME: &str = "parity-evidence.outcome";

/// An artifact that was passed in.
pub(crate) struct Input {
    name: String,
    content: Content,
    location: Option<String>,
    /// For a file that was read out of a per-test folder: the outcome of that folder.
    outcome: Option<Files>,
}

enum Content {
    File(Box<dyn BufRead>),
    Folder(Files),
}

impl Input {
    pub(crate) fn new(name: &str, value: &JsValue) -> Result<Self, Diagnostic> {
        let content = match kind(value).as_str() {
            "Object" => Content::Folder(Files::new(name, value)?),
            _ if is_content(value) => Content::File(argument(name, value)?),
            _ => {
                return Err(wrong_type(name, "a string, a Uint8Array or an object of them", value));
            }
        };
        let outcome = hidden(value, OUTCOME).and_then(|files| Files::new(name, &files).ok());
        let location = hidden(value, LOCATION).and_then(|path| path.as_string());
        Ok(Self { name: name_of(name, value), content, location, outcome })
    }

    pub(crate) fn optional(name: &str, value: &JsValue) -> Result<Option<Self>, Diagnostic> {
        (!is_absent(value)).then(|| Self::new(name, value)).transpose()
    }

    /// One artifact, or an array of at least one.
    pub(crate) fn several(
        name: &str,
        value: &JsValue,
        names: Option<&[String]>,
    ) -> Result<Vec<Self>, Diagnostic> {
        let inputs: Vec<_> = match value.dyn_ref::<Array>() {
            Some(values) => (values.iter().enumerate())
                .map(|(index, value)| Self::new(&format!("{name}[{index}]"), &value))
                .collect::<Result<_, _>>()?,
            None => vec![Self::new(name.replace("artifacts", "artifact").as_str(), value)?],
        };
        match names {
            _ if inputs.is_empty() => Err(invalid(name, "the array is empty")),
            None => Ok(inputs),
            Some(names) if names.len() == inputs.len() => {
                let named = |(input, name): (Self, &String)| input.named(Some(name.clone()));
                Ok(inputs.into_iter().zip(names).map(named).collect())
            }
            Some(_) => Err(invalid("options.names", "expected one name for each artifact")),
        }
    }

    pub(crate) fn named(self, name: Option<String>) -> Self {
        Self { name: name.unwrap_or(self.name), ..self }
    }

    /// As [`Self::open`], for a file that is to count as a result of the last run.
    pub(crate) fn open_current(self) -> Result<Artifact<'static>, Diagnostic> {
        if let Some(Ok(Some(outcome))) = self.outcome.as_ref().map(|files| RunOutcome::read(files))
        {
            outcome.require_passed().map_err(|error| error.in_file(&self.name))?;
        }
        Ok(self.open())
    }

    pub(crate) fn open(self) -> Artifact<'static> {
        let artifact = match self.content {
            Content::File(input) => Artifact::file(self.name, input),
            Content::Folder(files) => Artifact::folder(self.name, files),
        };
        match self.location {
            Some(location) => artifact.lying_at(location),
            None => artifact,
        }
    }
}

/// An object of path → content. A member that is a getter is read only when core opens it.
#[derive(Clone, Default)]
pub(crate) struct Files {
    /// Absent where only the paths were given.
    object: Option<JsValue>,
    /// Each path's key, as the caller spelt it.
    keys: BTreeMap<ProjectPath, JsValue>,
}

impl Files {
    pub(crate) fn new(name: &str, value: &JsValue) -> Result<Self, Diagnostic> {
        if kind(value) != "Object" {
            return Err(wrong_type(name, "an object of path → content", value));
        }
        let object: &Object = value.unchecked_ref();
        let mut files = Self { object: Some(value.clone()), keys: BTreeMap::new() };
        let (getter, plain) = (JsValue::from("get"), JsValue::from("value"));
        // A stray `C:\log` on disk is no mistake of the caller's, and the command line passes over it.
        let is_from_disk = Listing::of(value).is_some() || read_from(value).is_some();
        for key in Object::keys(object).iter() {
            let path = match path(name, &key) {
                Err(_) if is_from_disk => continue,
                path => path?,
            };
            let member = descriptor(object, &key);
            let part = |part| Reflect::get(&member, part).unwrap_or_default();
            if part(&getter).is_undefined() && !is_content(&part(&plain)) {
                return Err(not_content(format_args!("{name}[\"{path}\"]"), &part(&plain)));
            }
            if files.keys.insert(path.clone(), key).is_some() {
                return Err(invalid(name, format_args!("two keys name the file `{path}`")));
            }
        }
        Ok(files)
    }

    /// Files of which only the paths are known.
    pub(crate) fn named(name: &str, paths: &Array) -> Result<Self, Diagnostic> {
        let keys = paths.iter().map(|key| Ok((path(name, &key)?, JsValue::UNDEFINED)));
        Ok(Self { object: None, keys: keys.collect::<Result<_, Diagnostic>>()? })
    }

    fn read(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead>> {
        let key = self.keys.get(path).ok_or(io::ErrorKind::NotFound)?;
        let object = self.object.as_ref().ok_or_else(|| {
            io::Error::other("only its path was given; pass `projectFiles` as path → content")
        })?;
        let value =
            Reflect::get(object, key).map_err(|cause| io::Error::other(describe(&cause)))?;
        content(path, &value).map_err(io::Error::other)
    }
}

impl Folder for Files {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        self.read(path)
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        Ok(self.keys.keys().cloned().collect())
    }
}

/// What problems call a value: the path that it was read from, or else its argument.
pub(crate) fn name_of(argument: &str, value: &JsValue) -> String {
    read_from(value).unwrap_or_else(|| argument.trim_start_matches("options.").into())
}

fn read_from(value: &JsValue) -> Option<String> {
    hidden(value, PATH)?.as_string()
}

/// What `readArtifact` or `readProject` left on a value under a symbol.
pub(crate) fn hidden(value: &JsValue, symbol: &str) -> Option<JsValue> {
    value.is_object().then(|| Reflect::get(value, &Symbol::for_(symbol)))?.ok()
}

fn path(name: &str, key: &JsValue) -> Result<ProjectPath, Diagnostic> {
    let text = arguments::text(name, key)?;
    ProjectPath::parse(&text).filter(|path| !path.is_root()).ok_or_else(|| {
        invalid(name, format_args!("`{text}` is not the path of a file within the folder"))
            .with_help("use relative paths, such as `src/cart.js`")
    })
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Object, js_name = getOwnPropertyDescriptor)]
    fn descriptor(object: &Object, key: &JsValue) -> JsValue;
}
