//! A model's files: from the person's folder, or fetched once into the cache that Hugging Face's own tools share.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use hf_hub::{Cache, Repo, RepoType};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::redirect::Policy;
use url::Url;

use super::{Inference, ModelSettings};
use demitasse_settings::Settings;

const HUB: &str = "https://huggingface.co";
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const SIZE_LIMIT_GIB: u64 = 2;

/// `name` is the file's path within the model's repository.
pub fn fetch(inference: &Inference, settings: &ModelSettings, name: &str) -> Result<PathBuf> {
    if let Some(folder) = &settings.folder {
        let file = folder.join(name);
        ensure!(file.is_file(), "{} is missing. Put it there, or correct first_crack.local_model_dir", file.display());
        return Ok(file);
    }
    let (repo_id, revision) = (&settings.repo_id, settings.revision());
    let own_copy = inference.settings.home.join("models").join(repo_id).join(revision).join(name);
    let cache =
        shared_cache(&inference.settings).repo(Repo::with_revision(repo_id.into(), RepoType::Model, revision.into()));
    // A revision that is a commit has no reference in the cache.
    let copies = [Some(own_copy.clone()), cache.get(name), Some(cache.pointer_path(revision).join(name))];
    if let Some(file) = copies.into_iter().flatten().find(|file| file.is_file()) {
        return Ok(file);
    }

    let hub = inference.settings.parse::<String>("HF_ENDPOINT")?.unwrap_or_else(|| HUB.into());
    let (hub, revision) = (hub.trim_end_matches('/'), revision.replace('/', "%2F"));
    let address = Url::parse(&format!("{hub}/{repo_id}/resolve/{revision}/{name}"))
        .context("HF_ENDPOINT is not an address such as https://huggingface.co. Correct or unset it")?;
    tracing::info!("Downloading {name} of {repo_id}");
    let fetched: Result<_> = inference.runtime.block_on(async {
        // The cache is ordered by commit, which a plain mirror does not tell.
        let commit = commit_of(address.clone()).await?;
        let file = commit.as_ref().map_or(own_copy, |commit| cache.pointer_path(commit).join(name));
        download(address, &file).await?;
        commit.iter().try_for_each(|commit| cache.create_ref(commit))?;
        Ok(file)
    });
    fetched.map_err(|error| {
        anyhow!(
            "cannot download {name} of {repo_id}: {error:#}. Check the network, first_crack.repo_id and \
             first_crack.revision, or set first_crack.local_model_dir to a copy"
        )
    })
}

/// Where Python's `huggingface_hub`, and so RoastPilot, keeps its files.
fn shared_cache(settings: &Settings) -> Cache {
    let home = || std::env::home_dir().unwrap_or_else(|| settings.home.clone());
    let caches = || settings.path("XDG_CACHE_HOME").unwrap_or_else(|| home().join(".cache"));
    let hf_home = || settings.path("HF_HOME").unwrap_or_else(|| caches().join("huggingface"));
    Cache::new(settings.path("HF_HUB_CACHE").unwrap_or_else(|| hf_home().join("hub")))
}

fn client() -> reqwest::ClientBuilder {
    reqwest::Client::builder().connect_timeout(LONGEST_SILENCE).read_timeout(LONGEST_SILENCE)
}

/// The hub names it in its first answer, before it redirects to the file.
async fn commit_of(address: Url) -> Result<Option<String>> {
    let request = client().redirect(Policy::none()).build()?.head(address);
    let response = request.send().await.map_err(reqwest::Error::without_url)?;
    let commit = response.headers().get("x-repo-commit").and_then(|commit| commit.to_str().ok());
    // It becomes a folder's name.
    Ok(commit.filter(|commit| hex::decode(commit).is_ok_and(|hash| !hash.is_empty())).map(Into::into))
}

/// The file appears only when it is whole.
async fn download(address: Url, file: &Path) -> Result<()> {
    let mut response = client().build()?.get(address).send().await.map_err(reqwest::Error::without_url)?;
    ensure!(response.status().is_success(), "the hub answered {}", response.status());

    let folder = file.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    let progress = response.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new);
    progress.set_style(ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?);
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        progress.inc(chunk.len() as u64);
        ensure!(progress.position() <= SIZE_LIMIT_GIB << 30, "it is over the limit of {SIZE_LIMIT_GIB} GiB");
        partial.write_all(&chunk)?;
    }
    progress.finish_and_clear();
    partial.as_file().sync_all()?;
    partial.persist(file)?;
    Ok(())
}
