// The page that `demitasse web --export` writes.

import { Analyzer } from "./analyzer/analyzer.js";
import { onFiles } from "./analyzer/files.js";
import { byId, fill } from "./dom.js";

const analyzer = new Analyzer();
fill(byId("main"), analyzer.element);
onFiles((sources) => analyzer.open(sources));
analyzer.showSample();
