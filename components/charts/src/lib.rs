//! Shots and roasts as pictures for a chat.

mod axis;
mod canvas;
mod chart;
mod dry_run;
mod indexed;
mod layout;
mod roasts;
mod shots;

pub use demitasse::coffee::shot_runs::DryRun;
pub use exports::demitasse::coffee::charts::{ChartError, RoastPlot, ShotPlot};

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world pictures { export demitasse:coffee/charts@0.1.0; }",
    with: {
        "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures,
        "demitasse:coffee/roasts@0.1.0": demitasse_sdk::contract::roasts,
        "demitasse:coffee/shots@0.1.0": demitasse_sdk::contract::shots,
    },
    generate_all,
});

pub fn draw_shots(plots: &[ShotPlot]) -> Result<Vec<u8>, ChartError> {
    check(plots.iter().map(|plot| plot.shot.time_s.len()))?;
    Ok(layout::draw(&if let [plot] = plots { shots::single(plot) } else { shots::overlay(plots) }))
}

pub fn draw_dry_run(run: &DryRun) -> Result<Vec<u8>, ChartError> {
    check(std::iter::once(run.outlook.band_time_s.len()))?;
    Ok(layout::draw(&dry_run::chart(run)))
}

pub fn draw_roasts(plots: &[RoastPlot]) -> Result<Vec<u8>, ChartError> {
    check(plots.iter().map(|plot| plot.roast.time_s.len()))?;
    Ok(layout::draw(&if let [plot] = plots { roasts::single(plot) } else { roasts::overlay(plots) }))
}

fn check(mut sample_counts: impl ExactSizeIterator<Item = usize>) -> Result<(), ChartError> {
    let most = chart::OVERLAY_PENS.len();
    if sample_counts.len() > most {
        Err(ChartError::TooMany(format!("A chart holds at most {most} curves of a kind. Pick fewer.")))
    } else if sample_counts.all(|count| count < 2) {
        Err(ChartError::NothingToDraw("There is no curve to draw. Pick a log with at least two samples.".into()))
    } else {
        Ok(())
    }
}

pub struct Charts;

impl exports::demitasse::coffee::charts::Guest for Charts {
    fn draw_shots(plots: Vec<ShotPlot>) -> Result<Vec<u8>, ChartError> {
        draw_shots(&plots)
    }

    fn draw_dry_run(run: DryRun) -> Result<Vec<u8>, ChartError> {
        draw_dry_run(&run)
    }

    fn draw_roasts(plots: Vec<RoastPlot>) -> Result<Vec<u8>, ChartError> {
        draw_roasts(&plots)
    }
}

demitasse_sdk::component!();
#[cfg(target_arch = "wasm32")]
export!(Charts);
