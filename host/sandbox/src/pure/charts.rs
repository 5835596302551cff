//! `charts`.

use super::figures::Checked;
use crate::catalog::Component;
use crate::run::{Export, Function};
use demitasse_contract::charts::{ChartError, RoastPlot, ShotPlot};
use demitasse_contract::shot_runs::DryRun;

type Picture = Result<Vec<u8>, ChartError>;

pub static DRAW_SHOTS: Export<(Vec<ShotPlot>,), Picture> = Export::new("charts", "draw-shots", check_picture);
pub static DRAW_DRY_RUN: Export<(DryRun,), Picture> = Export::new("charts", "draw-dry-run", check_picture);
pub static DRAW_ROASTS: Export<(Vec<RoastPlot>,), Picture> = Export::new("charts", "draw-roasts", check_picture);

pub static FUNCTIONS: &[&dyn Function] = &[&DRAW_SHOTS, &DRAW_DRY_RUN, &DRAW_ROASTS];

fn check_picture(picture: &mut Picture, _: &Component) -> Checked {
    match picture {
        Ok(bytes) if !bytes.starts_with(b"\x89PNG\r\n\x1a\n") => Err("the picture is not a PNG".into()),
        _ => Ok(()),
    }
}
