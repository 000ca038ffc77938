// Saves a figure as SVG, or as PNG at 300 dots per inch.
const DPI = 300;

function crc(bytes) {
  let sum = -1;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

// A canvas records no resolution, so a pHYs chunk goes in after the header's 33 bytes.
function withResolution(png) {
  const chunk = new Uint8Array(21), view = new DataView(chunk.buffer);
  const perMetre = Math.round(DPI / 0.0254);
  view.setUint32(0, 9);
  chunk.set(new TextEncoder().encode("pHYs"), 4);
  view.setUint32(8, perMetre);
  view.setUint32(12, perMetre);
  view.setUint8(16, 1);
  view.setUint32(17, crc(chunk.subarray(4, 17)));
  return new Blob([png.slice(0, 33), chunk, png.slice(33)], { type: "image/png" });
}

async function asPng(text, box) {
  const image = new Image(), canvas = document.createElement("canvas");
  image.src = "data:image/svg+xml," + encodeURIComponent(text);
  await image.decode();
  canvas.width = Math.round((box.width * DPI) / 72);
  canvas.height = Math.round((box.height * DPI) / 72);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return withResolution(await new Promise((done) => canvas.toBlob(done)));
}

for (const button of document.querySelectorAll("figure button")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const svg = button.closest("figure").querySelector("svg");
    const text = new XMLSerializer().serializeToString(svg), link = document.createElement("a");
    const file = button.value.endsWith(".svg")
      ? new Blob([text], { type: "image/svg+xml" })
      : await asPng(text, svg.viewBox.baseVal);
    link.href = URL.createObjectURL(file);
    link.download = button.value;
    link.click();
  });
}
