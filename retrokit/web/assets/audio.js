// Plays each frame's samples directly after the previous frame's. A worklet cannot be loaded in every context.

const INITIAL_LATENCY_SECONDS = 0.06, LATENCY_STEP_SECONDS = 0.02, MAX_LATENCY_SECONDS = 0.2;
const MAX_RATE_ADJUSTMENT = 0.005;

class AudioOutput {
  constructor(sampleRate, channelCount = 1) {
    this.sampleRate = sampleRate;
    this.channelCount = channelCount;
    this.context = null;
    this.isMuted = false;
    this.latency = INITIAL_LATENCY_SECONDS;
    this.underrunCount = 0;
    /** The context's sample at which the queue ends, or 0 if playback must start again. */
    this.endSample = 0;
    /** The factor for the emulation speed that keeps the queue at `latency`, since the two clocks drift. */
    this.speed = 1;
  }

  /** Opens or resumes the device. Browsers allow that only after a key press, click or tap. */
  start() {
    this.context ??= new AudioContext({ sampleRate: this.sampleRate });
    if (this.context.state !== "running") this.context.resume();
  }

  /** Marks a deliberate gap, which is not an underrun. */
  interrupt() {
    this.endSample = 0;
    this.speed = 1;
  }

  queueSamples(samples) {
    const { context, sampleRate } = this;
    if (context?.state !== "running" || this.isMuted) return this.interrupt();
    let queuedSeconds = this.endSample / sampleRate - context.currentTime;
    if (queuedSeconds > 2 * MAX_LATENCY_SECONDS) return; // the device has stalled
    if (queuedSeconds <= 0) {
      if (this.endSample) {
        this.underrunCount++;
        this.latency = Math.min(this.latency + LATENCY_STEP_SECONDS, MAX_LATENCY_SECONDS);
      }
      queuedSeconds = this.latency;
      this.endSample = Math.ceil((context.currentTime + queuedSeconds) * sampleRate);
    }
    this.speed = 1 + MAX_RATE_ADJUSTMENT * Math.max(1 - queuedSeconds / this.latency, -1);
    this.scheduleSamples(samples);
  }

  /** Schedules `samples`, in which the channels are interleaved. */
  scheduleSamples(samples) {
    const { channelCount, sampleRate } = this, length = samples.length / channelCount;
    const buffer = new AudioBuffer({ length, sampleRate, numberOfChannels: channelCount });
    for (let channel = 0; channel < channelCount; channel++) {
      const data = buffer.getChannelData(channel);
      for (let index = 0; index < length; index++) data[index] = samples[index * channelCount + channel];
    }
    const source = new AudioBufferSourceNode(this.context, { buffer });
    source.connect(this.context.destination);
    source.start(this.endSample / sampleRate);
    this.endSample += length;
  }
}
