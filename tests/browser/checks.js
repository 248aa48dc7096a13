// Uses the exported plans and the example page as a visitor would, and posts what came of it.
import {loadPlan, openDevice} from './treadle.js';

const bytesOf = async name => (await fetch(name)).arrayBuffer();
const refusal = async action => Promise.resolve().then(action).then(() => 'nothing was thrown', error => error.message);

async function rank() {
  const device = await openDevice();
  const plan = await loadPlan(device, 'ranking/plan.json');
  const keys = new Uint32Array(await bytesOf('keys.bin'));
  const run = async (count, scalars) => {
    plan.write('keys', keys);
    plan.write('count', Uint32Array.of(count));
    plan.run(scalars);
    return {keys: [...await plan.read('keys', count)], sums: [...await plan.read('sums', count)]};
  };
  const tooMany = await refusal(() => {
    plan.write('count', Uint32Array.of(plan.size('keys') + 1));
    plan.run();
    return plan.read('sums', 1);
  });
  return {
    runs: [await run(keys.length, {factor: 2654435761}), await run(777), await run(0)],
    refusals: [
      tooMany,
      await refusal(() => plan.run({factor: -1})),
      await refusal(() => plan.write('keys', new Float32Array(1))),
      await refusal(() => plan.read('toString')),
      await refusal(() => loadPlan(device, 'missing/plan.json')),
      await refusal(() => loadPlan(device, 'later.json')),
      await refusal(() => {
        plan.destroy();
        return plan.read('sums');
      }),
    ],
  };
}

async function openPage() {
  const frame = Object.assign(document.createElement('iframe'), {src: 'index.html', width: 960, height: 800});
  await new Promise(resolve => document.body.appendChild(frame).onload = resolve);
  return frame.contentDocument;
}

async function statusOf(page, states) {
  const status = page.getElementById('status');
  while (!states.includes(status.className)) await new Promise(resolve => setTimeout(resolve, 20));
  return status.textContent;
}

async function drop(page) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await bytesOf('image.bin')], '<b>image.bin'));
  let measured;
  page.addEventListener('measured', event => measured = event.detail);
  page.dispatchEvent(new DragEvent('drop', {dataTransfer}));
  const status = await statusOf(page, ['done', 'failed']);
  const pixels = [...page.getElementById('map').getContext('2d').getImageData(0, 0, 1, 1).data];
  return {status, pixels, cell: measured?.cell, entropies: [...measured?.entropies ?? []]};
}

async function printedBy(module) {
  let printed;
  console.log = items => printed = [...items];
  await import(module);
  return printed;
}

async function check() {
  const page = await openPage();
  const greeting = await statusOf(page, ['ready', 'failed']);
  if (greeting !== 'Ready.') return {greeting};
  return {page: await drop(page), ranking: await rank(), manual: await printedBy('./manual.js')};
}

const results = await check().catch(error => ({error: error.stack}));
await fetch('results', {method: 'POST', body: JSON.stringify(results)});
