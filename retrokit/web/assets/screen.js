// Fills the stage with the picture. It is enlarged without smoothing to the next whole multiple, and the browser
// reduces that to the exact size. All pixels then have the same width, and an edge blends one device pixel at most.

const MAX_MULTIPLE = 8;

class ScreenView {
  /** `layout` has the `left`, `width` and `height` of the visible part of the framebuffer, and its `stride`. */
  constructor(canvas, layout) {
    this.canvas = canvas;
    this.layout = layout;
    this.context = canvas.getContext("2d", { alpha: false });
    this.source = Object.assign(document.createElement("canvas"), { width: layout.width, height: layout.height });
    this.fitToStage();
    new ResizeObserver(() => this.fitToStage()).observe(canvas.parentElement);
  }

  fitToStage() {
    const { canvas, layout } = this, stage = canvas.parentElement.getBoundingClientRect();
    const pixelRatio = (this.pixelRatio = devicePixelRatio);
    let scale = Math.min(stage.width / layout.width, stage.height / layout.height) * pixelRatio;
    if (scale >= 1 && scale % 1 < 0.05 * scale) scale = Math.floor(scale); // a thin border costs less than blending
    const multiple = Math.min(Math.ceil(scale) || 1, MAX_MULTIPLE);
    const width = (layout.width * scale) / pixelRatio, height = (layout.height * scale) / pixelRatio;
    const alignOffset = (origin, offset) => `${Math.round((origin + offset) * pixelRatio) / pixelRatio - origin}px`;
    Object.assign(canvas.style, {
      left: alignOffset(stage.left, (stage.width - width) / 2),
      top: alignOffset(stage.top, (stage.height - height) / 2),
      width: `${width}px`,
      height: `${height}px`,
      imageRendering: scale >= multiple ? "pixelated" : "auto",
    });
    Object.assign(canvas, { width: layout.width * multiple, height: layout.height * multiple });
    this.enlargeSource();
  }

  /** Shows the RGBA `pixels` of a whole framebuffer. */
  drawPixels(pixels) {
    if (devicePixelRatio !== this.pixelRatio) this.fitToStage(); // the window is on another display
    this.source.getContext("2d").putImageData(new ImageData(pixels, this.layout.stride), -this.layout.left, 0);
    this.enlargeSource();
  }

  enlargeSource() {
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(this.source, 0, 0, this.canvas.width, this.canvas.height);
  }
}
