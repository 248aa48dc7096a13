// Gives each shader to the browser's WebGPU, logs each fault and then the totals, and closes the browser.

/** @return {!Promise<!GPUDevice>} A device with subgroups and the adapter's own limits. */
async function openDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('there is no WebGPU adapter');
  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = adapter.limits[name];
  return adapter.requestDevice({requiredFeatures: ['subgroups'], requiredLimits});
}

/**
 * Throws what is wrong with the shader.
 * @param {!GPUDevice} device
 * @param {string} code Its first line is a comment with the limits that it needs.
 * @param {boolean} wantsPipeline
 * @return {!Promise<boolean>} Whether a pipeline was wanted and the limits allowed it.
 */
async function validate(device, code, wantsPipeline) {
  const needs = JSON.parse(code.slice('//'.length, code.indexOf('\n')));
  device.pushErrorScope('validation');
  const module = device.createShaderModule({code});
  const error = await device.popErrorScope();
  if (error) throw error;
  if (!wantsPipeline) return false;
  if (Object.entries(needs).some(([name, need]) => need > device.limits[name])) return false;
  await device.createComputePipelineAsync({layout: 'auto', compute: {module}});
  return true;
}

/** @param {!Array<!HTMLScriptElement>} shaders */
async function validateAll(shaders) {
  const device = await openDevice();
  // A lost device reports no errors, and so would pass everything.
  let lost = false;
  device.lost.then(() => lost = true);
  let valid = 0;
  let pipelines = 0;
  // All at once, so that the browser compiles on every core.
  await Promise.all(shaders.map(async shader => {
    try {
      if (await validate(device, shader.text, shader.className === 'pipeline')) ++pipelines;
      ++valid;
    } catch (error) {
      console.log(`fault in ${shader.id}: ${error.message}`);
    }
  }));
  await device.queue.onSubmittedWorkDone();
  if (lost) throw new Error('the device was lost');
  console.log(`totals: ${valid} of ${shaders.length} valid, ${pipelines} with a pipeline`);
}

validateAll([...document.querySelectorAll('script[type="text/wgsl"]')])
    .catch(error => console.log(`fault: ${error.message}`))
    .finally(() => window.close());
