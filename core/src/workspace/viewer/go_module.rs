//! The module of a Go bundle that comes without its `go.mod`, so that downloads can name files.

use std::io::BufRead;

use crate::Folder;
use crate::base::json;
use crate::formats::bundle::BundleFile;

/// On these hosts a module's path has an owner and a repository.
const FORGES: [&str; 5] =
    ["bitbucket.org", "codeberg.org", "github.com", "gitlab.com", "golang.org"];

#[derive(serde::Deserialize)]
struct Run {
    work_dir: String,
}

/// The likeliest import path of the folder in which the tests ran. No verdict may rest on it.
pub(super) fn guess(bundle: &dyn Folder) -> Option<String> {
    let run = BundleFile::RunStatus.open(bundle).ok().flatten();
    let work_dir = run.and_then(|run| json::read::<Run>(run).ok()).map(|run| run.work_dir);
    let profile = BundleFile::Profile.open(bundle).ok()??;
    let packages = profile.lines().map_while(Result::ok).filter_map(|line| {
        let (file, _) = line.rsplit_once(':')?;
        Some(file.rsplit_once('/')?.0.to_owned())
    });
    module_of(packages, &work_dir.unwrap_or_default())
}

fn module_of(mut packages: impl Iterator<Item = String>, work_dir: &str) -> Option<String> {
    let first = packages.next()?;
    let mut shared: Vec<_> = first.split('/').collect();
    for package in packages {
        let same = shared.iter().zip(package.split('/')).take_while(|(one, other)| **one == *other);
        shared.truncate(same.count());
    }
    let usual = match *shared.first()? {
        // Outside a module, Go writes a file's own path.
        "" | "_" | "." => return None,
        host if host.ends_with(':') => return None,
        host if FORGES.contains(&host) => 3,
        host if host.contains('.') => 2,
        _ => 1,
    };
    let folder = work_dir.rsplit(['/', '\\']).next();
    let named = (usual..=shared.len()).find(|length| shared.get(length - 1).copied() == folder);
    let mut length = named.unwrap_or(usual);
    let major = shared.get(length).and_then(|name| name.strip_prefix('v')?.parse::<u32>().ok());
    length += usize::from(major.is_some_and(|major| major > 1));
    shared.truncate(length);
    Some(shared.join("/"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_work_folder_or_the_host_tells_where_a_module_ends() {
        for (packages, work_dir, expected) in [
            ("example.com/shop/cart example.com/shop/tax", "/src", Some("example.com/shop")),
            ("github.com/o/shop/internal/a", "/src", Some("github.com/o/shop")),
            ("github.com/shop/shop/shop", "/work/shop/shop", Some("github.com/shop/shop")),
            (
                "github.com/o/all/api/a github.com/o/all/api",
                r"C:\api",
                Some("github.com/o/all/api"),
            ),
            ("github.com/o/shop/v2/a", "/shop", Some("github.com/o/shop/v2")),
            ("shop/cart", "", Some("shop")),
            ("one.com/a other.com/a", "/a", None),
            ("_/home/me/a", "/home/me/a", None),
        ] {
            let found = super::module_of(packages.split(' ').map(Into::into), work_dir);
            assert_eq!(found.as_deref(), expected, "{packages}");
        }
    }
}
