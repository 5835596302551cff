//! A Hottop's serial stream: the same frames are found however it is cut, and each can be sent on.
#![no_main]

use demitasse_roaster::hottop::frame::{self, Splitter};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&size, stream)) = input.split_first() else { return };
    let (mut whole, mut cut) = (Splitter::default(), Splitter::default());
    let frames = whole.feed(stream);
    assert_eq!(frames, Vec::from_iter(stream.chunks(usize::from(size) + 1).flat_map(|piece| cut.feed(piece))));
    assert_eq!(whole.damaged, cut.damaged);

    for status in frames.iter().map(frame::decode_status) {
        let again = frame::decode_status(&Splitter::default().feed(&frame::encode_status(&status))[0]);
        assert_eq!((again.bean, again.environment), (status.bean, status.environment));
        let sent = frame::controls(&frame::command(status.controls));
        assert!(sent.heat <= 100 && sent.fan <= 100 && (sent.drum || sent.heat == 0));
    }
});
