//! No bytes make a reader panic, break the contract or allocate out of proportion. The allocator's
//! count covers the whole process, so this file is a test program of its own, with one test.

mod slog_file;

use std::alloc::System;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// A start, a part to repeat and an end, for each text format.
const TEXTS: [[&str; 3]; 8] = [
    [r#"{"version":8,"samples":["#, r#"{"t":5,"cp":2,"v":1,"systemInfo":{"raw":260}},"#, r#"{"t":9}]}"#],
    [r#"{"shot":{},"phase_transitions":[{"sample_index":1,"phase_number":2}],"samples":[{"t":0},"#, "{},", "{}]}"],
    [r#"{"datapoints":{"pressure":[1,2],"phaseIndex":[0,7],"timeInShot":["#, "1,", "2]}}"],
    [r#"{"datapoints":[{"timeInShot":1,"pressure":1e30},"#, "{},", "{}]}"],
    [r#"{"pressure":{"pressure":["1"]},"state_change":[1,-1],"elapsed":["#, r#""1","#, "2]}"],
    [r#"{"start_time":"2021-10-19T08:07:44Z","data":{"espresso_weight":[1]},"timeframe":["#, "[", "]}"],
    ["espresso_elapsed {0 1}\nespresso_flow {1 2}\nespresso_state_change {", "1 -1 ", "}\nsettings {a \\{}"],
    ["espresso_elapsed {0}\nprofile {\"steps\":[", "{},", "{}]}"],
];

fn whole_file() -> impl Strategy<Value = Vec<u8>> {
    let index = |entries| [b"SIDX\x01\0\x80\0\x02\0\0\0".to_vec(), entries].concat();
    prop_oneof![
        1 => vec(any::<u8>(), 0..600),
        1 => Just(slog_file::version_5()),
        1 => any::<[u16; 4]>().prop_map(|status| slog_file::slog(8, 30, 0x3FFF, status)),
        1 => any::<u32>().prop_map(|mask| slog_file::slog(5, 0, mask | 1, [0; 4])),
        1 => vec(any::<u8>(), 0..400).prop_map(index),
        5 => (select(&TEXTS[..]), select(&[0, 1, 3, 500][..]))
            .prop_map(|([start, part, end], count)| [start, &part.repeat(count), end].concat().into_bytes()),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_files_are_read_or_refused(
        mut file in whole_file(),
        edits in vec((any::<Index>(), any::<bool>(), any::<u8>()), 0..4),
        cut in proptest::option::weighted(0.2, any::<Index>()),
    ) {
        for (place, in_header, byte) in edits {
            let reach = if in_header { file.len().min(24) } else { file.len() };
            if reach > 0 {
                file[place.index(reach)] = byte;
            }
        }
        if let Some(cut) = cut {
            file.truncate(cut.index(file.len() + 1));
        }

        let region = Region::new(ALLOCATOR);
        let (shot, _index) = (shot_formats::decode(&file), shot_formats::decode_index(&file));
        // The worst case is a row of `{}`, whose three bytes become a value in every column.
        prop_assert!(region.change().bytes_allocated <= 16_384 + 128 * file.len());

        if let Ok(shot) = shot {
            let count = shot.time_s.len();
            prop_assert!(count > 0 && shot.time_s.is_sorted());
            for channel in &shot.channels {
                prop_assert!(channel.values.len() == count && channel.values.iter().all(|value| value.is_finite()));
            }
            prop_assert!(shot.phases.is_sorted_by(|a, b| a.first_sample < b.first_sample));
            prop_assert!(shot.phases.iter().all(|phase| (phase.first_sample as usize) < count));
        }
    }
}
