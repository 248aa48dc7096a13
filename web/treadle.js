// Runs a plan that treadle::export_plan() wrote. It needs only WebGPU, with its default limits.

const ARRAYS = {
  bool: Uint8Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
};
const LONGEST_GRID_SIDE = 65535;

const roundUp = (count, multiple) => Math.ceil(count / multiple) * multiple;

/** @return {!Promise<!GPUDevice>} Or an error that says why there is none. */
export async function openDevice() {
  if (!navigator.gpu) {
    throw new Error('This browser has no WebGPU here. It needs a recent browser, and a page from https or localhost.');
  }
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error('This browser has WebGPU, but found no GPU that it may use.');
  return adapter.requestDevice();
}

/**
 * @param {!GPUDevice} device
 * @param {string|!URL} url Of plan.json.
 * @return {!Promise<!Plan>}
 */
export async function loadPlan(device, url) {
  const base = new URL(url, location.href);
  const manifest = await (await fetched(base)).json();
  if (manifest.format !== 'treadle-plan') throw new Error(`${base} is not a Treadle plan`);
  if (manifest.version !== 1) throw new Error(`${base} has version ${manifest.version}; it needs a newer treadle.js`);
  const file = name => fetched(new URL(name, base));
  const [pipelines, contents] = await Promise.all([
    Promise.all(manifest.shaders.map(async shader => compile(device, shader, await (await file(shader.file)).text()))),
    Promise.all(manifest.storages.map(async storage => storage.file && (await file(storage.file)).arrayBuffer())),
  ]);
  device.pushErrorScope('out-of-memory');
  const plan = new Plan(device, manifest, pipelines, contents);
  if (await device.popErrorScope()) {
    plan.destroy();
    throw new Error(`the GPU has too little memory for ${base}`);
  }
  return plan;
}

/** @param {!URL} url */
async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: HTTP ${response.status}`);
  return response;
}

/** @return {!Promise<!GPUComputePipeline>} */
function compile(device, shader, code) {
  const types = ['uniform', ...shader.written.map(written => written ? 'storage' : 'read-only-storage')];
  const entries = types.map((type, binding) => ({binding, visibility: GPUShaderStage.COMPUTE, buffer: {type}}));
  const layout = device.createPipelineLayout({bindGroupLayouts: [device.createBindGroupLayout({entries})]});
  const module = device.createShaderModule({code, label: shader.file});
  return device.createComputePipelineAsync({layout, compute: {module, entryPoint: shader.entry}});
}

/** @return {!Uint32Array} The lower and the upper word of a number. */
function wordsOf(name, type, value) {
  const words = new Uint32Array(2);
  const held = new ARRAYS[type](words.buffer);
  const isNumber = ['number', 'bigint', 'boolean'].includes(typeof value);
  if (isNumber) held[0] = held.BYTES_PER_ELEMENT === 8 ? BigInt(value) : Number(value);
  const fits = type === 'f32' || (held[0] == value && (type !== 'bool' || held[0] <= 1));
  if (!isNumber || !fits) throw new RangeError(`"${name}" is ${type}, and cannot be ${value}`);
  return words;
}

/** @return {!Object} The entry of that name. */
function named(entries, kind, name) {
  if (Object.hasOwn(entries, name)) return entries[name];
  throw new RangeError(`the plan has no ${kind} "${name}"; it has ${Object.keys(entries).join(', ') || 'none'}`);
}

class Plan {
  #device;
  #manifest;
  #pipelines;
  #storages;
  #bound = null;
  #isDestroyed = false;

  constructor(device, manifest, pipelines, contents) {
    this.#device = device;
    this.#manifest = manifest;
    this.#pipelines = pipelines;
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST | GPUBufferUsage.VERTEX |
        GPUBufferUsage.INDEX | GPUBufferUsage.INDIRECT;
    this.#storages = manifest.storages.map(({bytes}) => device.createBuffer({size: bytes, usage}));
    contents.forEach((bytes, k) => bytes && device.queue.writeBuffer(this.#storages[k], 0, bytes));
  }

  /** @return {number} How many items a buffer holds. */
  size(name) {
    return named(this.#manifest.buffers, 'buffer', name).size;
  }

  /** @return {!Array<!GPUBuffer>} A buffer's memory, for the page's own passes: one for each 128 MiB. */
  gpuBuffers(name) {
    this.#requireAlive();
    return named(this.#manifest.buffers, 'buffer', name).storages.map(k => this.#storages[k]);
  }

  /**
   * Sets a buffer's first items. Bytes after them, up to a multiple of 4, become 0.
   * @param {string} name
   * @param {!TypedArray} items Of the buffer's type.
   */
  write(name, items) {
    const {type, size} = named(this.#manifest.buffers, 'buffer', name);
    if (items?.[Symbol.toStringTag] !== ARRAYS[type].name)
      throw new TypeError(`"${name}" takes a ${ARRAYS[type].name}`);
    if (items.length > size) throw new RangeError(`"${name}" holds ${size} items, not ${items.length}`);
    let bytes = new Uint8Array(items.buffer, items.byteOffset, items.byteLength);
    if (bytes.length % 4) {
      const whole = new Uint8Array(roundUp(bytes.length, 4));
      whole.set(bytes);
      bytes = whole;
    }
    for (const segment of this.gpuBuffers(name)) {
      this.#device.queue.writeBuffer(segment, 0, bytes.subarray(0, segment.size));
      bytes = bytes.subarray(segment.size);
    }
  }

  /**
   * Adds the plan to an encoder as one compute pass.
   * @param {!GPUCommandEncoder} encoder
   * @param {!Object<string, number|bigint|boolean>=} scalars Any that is left out has its exported value.
   */
  encode(encoder, scalars = {}) {
    this.#requireAlive();
    const groups = this.#bind(scalars);
    const pass = encoder.beginComputePass();
    this.#manifest.dispatches.forEach(({shader, workgroups}, k) => {
      const rows = Math.ceil(workgroups / LONGEST_GRID_SIDE);
      pass.setPipeline(this.#pipelines[shader]);
      pass.setBindGroup(0, groups[k]);
      pass.dispatchWorkgroups(Math.ceil(workgroups / rows), rows);
    });
    pass.end();
  }

  /** Encodes and submits it. */
  run(scalars = {}) {
    const encoder = this.#device.createCommandEncoder();
    this.encode(encoder, scalars);
    this.#device.queue.submit([encoder.finish()]);
  }

  /**
   * Gives a buffer's first items once the work so far is done. Throws if a kernel has failed since the last read.
   * @return {!Promise<!TypedArray>}
   */
  async read(name, count = this.size(name)) {
    this.#requireAlive();
    const {type, size} = named(this.#manifest.buffers, 'buffer', name);
    if (!Number.isInteger(count) || count < 0 || count > size) {
      throw new RangeError(`"${name}" holds ${size} items, not ${count}`);
    }
    const bytes = new Uint8Array(roundUp(count * ARRAYS[type].BYTES_PER_ELEMENT, 4));
    const waits = [this.#takeFailure()];
    let rest = bytes;
    for (const segment of this.gpuBuffers(name)) {
      waits.push(this.#download(segment, 0, rest.subarray(0, segment.size)));
      rest = rest.subarray(segment.size);
    }
    await Promise.all(waits);
    return new ARRAYS[type](bytes.buffer, 0, count);
  }

  /** Frees its memory. */
  destroy() {
    for (const storage of this.#storages) storage.destroy();
    this.#isDestroyed = true;
  }

  #requireAlive() {
    if (this.#isDestroyed) throw new Error('the plan has been destroyed');
  }

  async #download(source, offset, bytes) {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const stage = this.#device.createBuffer({size: bytes.length, usage});
    const encoder = this.#device.createCommandEncoder();
    encoder.copyBufferToBuffer(source, offset, stage, 0, bytes.length);
    this.#device.queue.submit([encoder.finish()]);
    await stage.mapAsync(GPUMapMode.READ);
    bytes.set(new Uint8Array(stage.getMappedRange()));
    stage.destroy();
  }

  async #takeFailure() {
    if (!this.#manifest.failure) return;
    const {storage, offset, messages} = this.#manifest.failure;
    const code = new Uint32Array(1);
    const done = this.#download(this.#storages[storage], offset, new Uint8Array(code.buffer));
    this.#device.queue.writeBuffer(this.#storages[storage], offset, new Uint32Array(1));
    await done;
    if (code[0]) throw new Error(messages[code[0]] ?? 'a kernel failed');
  }

  // New scalars get a new uniform buffer, since work that reads the old one may not have been submitted yet.
  #bind(scalars) {
    const parameters = this.#manifest.dispatches.map(dispatch => [...dispatch.parameters]);
    for (const [name, value] of Object.entries(scalars)) {
      const {type, uses} = named(this.#manifest.scalars, 'scalar', name);
      const words = wordsOf(name, type, value);
      for (const [dispatch, position, shift] of uses) parameters[dispatch][position] = words[shift / 32];
    }
    const key = parameters.join();
    if (this.#bound?.key === key) return this.#bound.groups;
    const size = roundUp(4 * Math.max(1, ...parameters.map(list => list.length)), 256);
    const buffer = this.#device.createBuffer(
        {size: size * parameters.length, usage: GPUBufferUsage.UNIFORM, mappedAtCreation: true});
    const words = new Uint32Array(buffer.getMappedRange());
    parameters.forEach((list, k) => words.set(list, k * size / 4));
    buffer.unmap();
    const groups = this.#manifest.dispatches.map(({shader, storages}, k) => {
      const resources = [{buffer, offset: k * size, size}, ...storages.map(n => ({buffer: this.#storages[n]}))];
      return this.#device.createBindGroup({
        layout: this.#pipelines[shader].getBindGroupLayout(0),
        entries: resources.map((resource, binding) => ({binding, resource})),
      });
    });
    this.#bound = {key, groups};
    return groups;
  }
}
