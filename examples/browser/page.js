import {loadPlan, openDevice} from './treadle.js';

const COLUMNS = 128;
const ROWS = 64;
const STOPS = [[13, 17, 38], [52, 62, 140], [32, 144, 141], [120, 204, 82], [253, 231, 37]];

const element = id => document.getElementById(id);
const hex = offset => '0x' + offset.toString(16);

/** Shows a line as text. */
function say(line, state = '') {
  element('status').textContent = line;
  element('status').className = state;
}

/** @return {!Promise<!Float32Array>} The entropy of each `cell` bytes of the file. */
async function measure(plan, file, cell) {
  const entropies = new Float32Array(Math.ceil(file.size / cell));
  const step = Math.min(plan.size('entropy'), plan.size('data') / cell);
  for (let first = 0; first < entropies.length; first += step) {
    say(`Measuring ${file.name}: ${Math.floor(100 * first / entropies.length)}%`);
    const bytes = new Uint8Array(await file.slice(first * cell, (first + step) * cell).arrayBuffer());
    plan.write('data', bytes);
    plan.write('offsets', Uint32Array.from({length: plan.size('offsets')}, (_, k) => Math.min(k * cell, bytes.length)));
    plan.run();
    entropies.set(await plan.read('entropy', Math.ceil(bytes.length / cell)), first);
  }
  return entropies;
}

/** Fills a canvas row by row, with a pixel for each value from 0 to 8. */
function paint(canvas, values) {
  const context = canvas.getContext('2d');
  const image = context.createImageData(canvas.width, canvas.height);
  values.forEach((value, k) => {
    const place = value / 8 * (STOPS.length - 1);
    const below = Math.min(Math.floor(place), STOPS.length - 2);
    const colour = STOPS[below].map((low, part) => low + (place - below) * (STOPS[below + 1][part] - low));
    image.data.set([...colour, 255], 4 * k);
  });
  context.putImageData(image, 0, 0);
}

function draw(entropies, cell) {
  const map = element('map');
  map.width = COLUMNS;
  map.height = Math.ceil(entropies.length / COLUMNS);
  paint(map, entropies);
  const rows = map.height < 16 ? [0] : [0, 0.5, 1].map(share => Math.round(share * map.height));
  element('axis').replaceChildren(
      ...rows.map(row => Object.assign(document.createElement('span'), {textContent: hex(row * COLUMNS * cell)})));
  map.onpointermove = event => {
    const side = map.clientWidth / COLUMNS;
    const k = Math.floor(event.offsetY / side) * COLUMNS + Math.floor(event.offsetX / side);
    if (k in entropies) element('pointed').textContent = `${entropies[k].toFixed(2)} bits a byte at ${hex(k * cell)}`;
  };
  element('plot').hidden = false;
}

async function show(plan, file) {
  element('plot').hidden = true;
  if (file.size === 0) return say(`${file.name} is empty.`, 'failed');
  // Fewer than 1 KiB of random bytes would not show all 256 values evenly.
  let cell = 1024;
  while (cell * COLUMNS * ROWS < file.size && cell < plan.size('data')) cell *= 2;
  const entropies = await measure(plan, file, cell);
  draw(entropies, cell);
  say(`${file.name}: ${file.size.toLocaleString('en')} bytes, in squares of ${cell / 1024} KiB.`, 'done');
  document.dispatchEvent(new CustomEvent('measured', {detail: {cell, entropies}}));
}

const fail = error => say(error.message, 'failed');
const loading = openDevice().then(device => loadPlan(device, 'entropy/plan.json'));
// Files take turns, since they share the plan's buffers.
let queue = loading.then(() => say('Ready.', 'ready'), fail);

function take(file) {
  if (file) queue = queue.then(async () => show(await loading, file)).catch(fail);
}

paint(element('scale'), Array.from({length: 256}, (_, k) => 8 * k / 255));
element('chooser').onchange = event => take(event.target.files[0]);
document.ondragover = event => event.preventDefault();
document.ondrop = event => {
  event.preventDefault();
  take(event.dataTransfer.files[0]);
};
