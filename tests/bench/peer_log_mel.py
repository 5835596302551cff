"""Prints the median milliseconds that RoastPilot's front end takes for each 10 s window of a 16 kHz WAV."""

import statistics
import sys
import timeit
import wave

import numpy as np
from coffee_roaster_mcp.mel_frontend import MelFrontend

WINDOW = 160_000

with wave.open(sys.argv[1]) as wav:
    samples = np.frombuffer(wav.readframes(wav.getnframes()), np.int16).astype(np.float32) / 32768
front_end = MelFrontend(-4.2677393, 4.5689974)
windows = samples.reshape(-1, WINDOW)
seconds = timeit.repeat(lambda: [front_end.extract(window) for window in windows], number=1, repeat=5)
print(statistics.median(seconds) * 1000 / len(windows))
