//! A model's files: from the person's folder, or fetched once from Hugging Face.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use url::Url;

use super::ModelSettings;
use crate::host::Host;

const HUB: &str = "https://huggingface.co";
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const SIZE_LIMIT_GIB: u64 = 2;

/// `name` is the file's path within the model's repository.
pub fn fetch(host: &Host, settings: &ModelSettings, name: &str) -> Result<PathBuf> {
    if let Some(folder) = &settings.folder {
        let file = folder.join(name);
        ensure!(file.is_file(), "{} is missing. Put it there, or correct first_crack.local_model_dir", file.display());
        return Ok(file);
    }
    let (repo_id, revision) = (&settings.repo_id, settings.revision());
    let file = host.settings.home.join("models").join(repo_id).join(revision).join(name);
    if !file.is_file() {
        let hub = host.settings.parse::<String>("HF_ENDPOINT")?.unwrap_or_else(|| HUB.into());
        let (hub, revision) = (hub.trim_end_matches('/'), revision.replace('/', "%2F"));
        let address = Url::parse(&format!("{hub}/{repo_id}/resolve/{revision}/{name}"))
            .context("HF_ENDPOINT is not an address such as https://huggingface.co. Correct or unset it")?;
        tracing::info!("Downloading {name} of {repo_id}");
        host.runtime.block_on(download(address, &file)).map_err(|error| {
            anyhow!(
                "cannot download {name} of {repo_id}: {error:#}. Check the network, first_crack.repo_id and \
                 first_crack.revision, or set first_crack.local_model_dir to a copy"
            )
        })?;
    }
    Ok(file)
}

/// The file appears only when it is whole.
async fn download(address: Url, file: &Path) -> Result<()> {
    let client =
        crate::http_client::builder().connect_timeout(LONGEST_SILENCE).read_timeout(LONGEST_SILENCE).build()?;
    let mut response = client.get(address).send().await.map_err(reqwest::Error::without_url)?;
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
