//! Real inference on a small model of our own, and how a model is fetched.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use axum::Router;
use axum::extract::Path;
use axum::response::Redirect;
use axum::routing::get;
use serde_json::json;

use super::scene::cracking;
use super::{RATE, Server, first_crack, write_wav};
use crate::support::{Home, Ran, corpus, repository};

pub fn tiny_model() -> PathBuf {
    repository().join("fixtures/audio/tiny-model")
}

/// A home whose hub is switched off. `None`, saying so, without ONNX Runtime.
pub fn home_with_runtime() -> Option<Home> {
    if std::env::var_os("ORT_DYLIB_PATH").is_none() {
        let _ = std::io::stderr().write_all(b"skipped: ORT_DYLIB_PATH is unset; ./dev test sets it\n");
        return None;
    }
    let home = Home::new().with("HF_ENDPOINT", "http://127.0.0.1:0").with("NO_PROXY", "127.0.0.1");
    let cache = home.path().join("hub");
    let home = home.with("HF_HUB_CACHE", cache.to_str().unwrap());
    write_wav(&home.path().join("sound.wav"), &cracking(), RATE);
    Some(home)
}

pub fn with_tiny_model(home: Home) -> Home {
    let folder = tiny_model();
    home.with("COFFEE_FIRST_CRACK_LOCAL_MODEL_DIR", folder.to_str().unwrap())
        .with("COFFEE_FIRST_CRACK_CONFIDENCE_THRESHOLD", "0.999")
}

fn listen(home: &Home) -> Ran {
    home.run(&["roast", "listen", "sound.wav", "--model", "--json"])
}

#[track_caller]
fn assert_refused(ran: &Ran, words: &[&str]) {
    assert!(!ran.succeeded && words.iter().all(|word| ran.stderr.contains(word)), "{ran:?}");
}

#[test]
fn windows_are_scored_and_the_event_has_roastpilots_fields() {
    let Some(home) = home_with_runtime() else { return };
    let report = listen(&with_tiny_model(home).with("COFFEE_FIRST_CRACK_MIN_POSITIVE_WINDOWS", "3")).ok().json();
    // Of the windows every 3 s, that from 3 to 13 s is the first with a pop in it.
    assert_eq!(first_crack(&report), Some((3.0, 19.0)), "{report}");
    let expected = json!({
        "source": "first_crack_detector", "detector": "model", "precision": "int8", "revision": null,
        "repo_id": "syamaner/coffee-first-crack-detection",
        "onnx_model_filename": "onnx/int8/model_quantized.onnx",
        "feature_extractor_filename": "onnx/int8/preprocessor_config.json",
        "window_sequence_number": 1, "confirmed_by_window_sequence_number": 3, "positive_window_count": 3,
        "confidence_threshold": 0.999, "min_positive_windows": 3, "confirmation_window_seconds": 20,
        "confidence": report["windows"][1]["confidence"],
    });
    assert_eq!(report["evidence"], expected);
}

#[test]
fn on_real_audio_the_score_is_that_of_roastpilots_own_front_end() {
    let (Some(home), Some(clip)) = (home_with_runtime(), corpus("roast/audio/roastpilot-fc-replay-001.wav")) else {
        return;
    };
    fs::copy(clip, home.path().join("sound.wav")).unwrap();
    let confidence = listen(&with_tiny_model(home)).ok().json()["windows"][0]["confidence"].as_f64().unwrap();
    // The tiny model's logit, undone to the contrast that it measures; 0.441402 from RoastPilot's NumPy features.
    let contrast = (confidence / (1.0 - confidence)).ln() / 40.0 + 0.15;
    assert!((contrast - 0.441_402).abs() < 1e-5, "{contrast}");
}

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const FILES: [&str; 2] = ["onnx/int8/model_quantized.onnx", "onnx/int8/preprocessor_config.json"];

#[test]
fn a_model_is_fetched_by_name_and_revision_once() {
    let in_cache = format!("hub/models--us--tiny/snapshots/{COMMIT}");
    for (commit, folder) in [(COMMIT, &*in_cache), ("../not-a-commit", "models/us/tiny/v1")] {
        let Some(home) = home_with_runtime() else { return };
        let served = Arc::new(AtomicUsize::new(0));
        let count = served.clone();
        let send = move |Path(file): Path<String>| async move {
            count.fetch_add(1, Relaxed);
            fs::read(tiny_model().join(file)).unwrap()
        };
        let redirect = move |Path(file): Path<String>| async move {
            ([("x-repo-commit", commit)], Redirect::temporary(&format!("/store/{file}")))
        };
        let hub = Server::start(
            Router::new().route("/us/tiny/resolve/v1/{*file}", get(redirect)).route("/store/{*file}", get(send)),
        );
        let home = home.with("HF_ENDPOINT", &hub.address).with("COFFEE_FIRST_CRACK_REPO_ID", "us/tiny");
        assert_refused(&listen(&home), &["us/tiny", "404", "first_crack.local_model_dir"]);

        let home = home.with("COFFEE_FIRST_CRACK_REVISION", "v1");
        for _ in 0..2 {
            assert_eq!(listen(&home).ok().json()["windows"].as_array().unwrap().len(), 5);
            assert_eq!(served.load(Relaxed), 2);
        }
        assert!(FILES.iter().all(|file| home.path().join(folder).join(file).is_file()), "{folder}");
    }
}

#[test]
fn a_copy_in_the_shared_cache_or_the_data_folder_needs_no_hub() {
    let in_cache = format!("hub/models--us--tiny/snapshots/{COMMIT}");
    for (revision, folder) in [("main", &*in_cache), (COMMIT, &in_cache), ("main", "models/us/tiny/main")] {
        let Some(home) = home_with_runtime() else { return };
        let (folder, references) = (home.path().join(folder), home.path().join("hub/models--us--tiny/refs"));
        fs::create_dir_all(folder.join("onnx/int8")).unwrap();
        for file in FILES {
            fs::copy(tiny_model().join(file), folder.join(file)).unwrap();
        }
        fs::create_dir_all(&references).unwrap();
        fs::write(references.join("main"), COMMIT).unwrap();
        listen(&home.with("COFFEE_FIRST_CRACK_REPO_ID", "us/tiny").with("COFFEE_FIRST_CRACK_REVISION", revision)).ok();
    }
}

#[test]
fn a_download_that_breaks_off_leaves_no_file() {
    let Some(home) = home_with_runtime() else { return };
    let pieces = || futures_util::stream::iter([Ok("{\"mean\""), Err(std::io::Error::other("unplugged"))]);
    let hub = Server::start(Router::new().fallback(async move || axum::body::Body::from_stream(pieces())));
    let home = home.with("HF_ENDPOINT", &hub.address);
    assert_refused(&listen(&home), &["cannot download"]);
    let mut entries = ["models", "hub"].into_iter().flat_map(|name| walkdir::WalkDir::new(home.path().join(name)));
    assert!(!entries.any(|entry| entry.is_ok_and(|entry| entry.path().is_file())));
}

#[test]
fn a_missing_or_damaged_model_is_named_with_the_fix() {
    let Some(home) = home_with_runtime() else { return };
    let home = home.with("COFFEE_FIRST_CRACK_LOCAL_MODEL_DIR", "mine");
    assert_refused(&listen(&home), &["preprocessor_config.json is missing", "first_crack.local_model_dir"]);
    let folder = home.path().join("mine/onnx/int8");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("preprocessor_config.json"), r#"{"mean": -4.3, "std": 4.6}"#).unwrap();
    fs::write(folder.join("model_quantized.onnx"), "version https://git-lfs.github.com/spec/v1").unwrap();
    assert_refused(&listen(&home), &["model_quantized.onnx is unusable; replace it"]);
}

#[test]
fn without_a_runtime_only_the_model_is_refused() {
    let home = with_tiny_model(Home::new()).with("COFFEE_FIRST_CRACK_ONNX_RUNTIME", "./absent.so");
    assert!(first_crack(&super::listen(&home, &cracking(), RATE)).is_some());
    assert_refused(&listen(&home), &["ONNX Runtime is missing", "absent.so", "ORT_DYLIB_PATH"]);
}

#[test]
fn unusable_settings_are_named() {
    let settings = [
        ("COFFEE_FIRST_CRACK_REPO_ID", "../../elsewhere", "first_crack.repo_id"),
        ("COFFEE_FIRST_CRACK_CONFIDENCE_THRESHOLD", "90", "between 0 and 1"),
        ("COFFEE_AUDIO_HOP_SECONDS", "11", "between 0.01 and 10"),
    ];
    for (name, value, words) in settings {
        let home = with_tiny_model(Home::new()).with(name, value);
        write_wav(&home.path().join("sound.wav"), &[0.0; 16], RATE);
        assert_refused(&listen(&home), &[name, words]);
    }
}
