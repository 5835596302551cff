//! The components that read shots, in the form that the library asks for.

use demitasse_contract::figures::Figure;
use demitasse_contract::shots::{IndexEntry, Report};
use demitasse_machines::library::ShotReader;

use demitasse_sandbox::pure::shots::{DECODE, DECODE_INDEX, DIAGNOSE};
use demitasse_sandbox::{Call, Fault, Running};

const INTERFACES: [&str; 2] = ["shot-formats", "shot-diagnostics"];

type Analysed = Result<(Vec<Figure>, Report), String>;

#[derive(Clone)]
pub struct Reader(pub Call);

impl ShotReader for Reader {
    fn tool(&self) -> &str {
        &self.0.tool
    }

    /// A replacement may call the built-in, so both count.
    fn made_by(&self) -> String {
        let (current, built_in) = (&self.0.catalog, self.0.built_in());
        let providers =
            INTERFACES.iter().flat_map(|interface| [current.provider(interface), built_in.provider(interface)]);
        let mut hashes: Vec<_> = providers.flatten().map(|component| component.short_hash()).collect();
        hashes.dedup();
        hashes.join(" ")
    }

    fn decode_index(&self, index: Vec<u8>) -> Result<Vec<IndexEntry>, String> {
        self.0.run(&DECODE_INDEX, (index,)).map_err(|fault| fault.to_string())?.map_err(|error| error.to_string())
    }

    fn analyser(&self) -> impl FnMut(Vec<u8>) -> Analysed {
        let mut instances = None;
        move |bytes| self.analyse(&mut instances, bytes).unwrap_or_else(|fault| Err(fault.to_string()))
    }
}

impl Reader {
    /// After a fault the instances are gone, and the next shot gets fresh ones.
    fn analyse(&self, instances: &mut Option<[Running; 2]>, bytes: Vec<u8>) -> Result<Analysed, Fault> {
        let [mut decoder, mut detector] = match instances.take() {
            Some(running) => running,
            None => [self.0.start_provider(INTERFACES[0])?, self.0.start_provider(INTERFACES[1])?],
        };
        let analysed = match decoder.call(&DECODE, (bytes,))? {
            Ok(shot) => Ok((shot.details.clone(), detector.call(&DIAGNOSE, (shot,))?)),
            Err(error) => Err(error.to_string()),
        };
        *instances = Some([decoder, detector]);
        Ok(analysed)
    }
}
