// Follows Plotly's script in one module, and saves a figure once for each press of a button.
const savedPresses = new Set();

export default function saveImage({ data }) {
  if (savedPresses.has(data.press)) return;
  savedPresses.add(data.press);
  window.Plotly.downloadImage(JSON.parse(data.figure), data.options);
}
