import { JSException, type JSValueHandle, MAX_STACK_SIZE, QuickJS, type QuickJSOptions } from 'quickjs-wasi';
import {
  callFault,
  cpuFault,
  lineIn,
  memoryFault,
  SCRIPT_FILE,
  STALLED,
  syntaxFault,
  thrownFault,
} from './faults.js';
import { type Guest, setUpGuest, type Thrown } from './guest.js';
import { Logs } from './logs.js';
import {
  type Answer,
  CALL_KINDS,
  type Ending,
  type Fault,
  type SandboxLimits,
  type Start,
  type Turn,
} from './protocol.js';
import { Requests } from './requests.js';
import { readingsOf, unfenced } from './source.js';

const SLEEPS_PER_CALL = 4;
// Once a script has returned, a longer sleep is taken for a time-out that lost its race.
const LONG_SLEEP_MS = 5000;
// Each look at the clock advances it by this much, so that a loop that waits for a time ends.
const CLOCK_TICK_NS = 1000n;
const LONG_DIGITS = /\d{16}/;

/** One QuickJS machine, which runs one script. It has nothing of the outside but what its turns are given. */
export class Machine {
  private readonly requests = new Requests();
  private readonly logs: Logs;
  /** Promises that were rejected and have no handler, each with its reason. */
  private readonly unhandled = new Map<number, [promise: JSValueHandle, reason: JSValueHandle]>();
  private readonly warnings = new Set<string>();
  private vm!: QuickJS;
  private guest!: JSValueHandle;
  /** How the script's function ended, once it has. */
  private settled?: { hasThrown: boolean; value: JSValueHandle };
  private clockNs = 0n;
  private cpuMsLeft: number;
  private deadline = Infinity;
  /** A limit that has been passed. It ends the script, whatever the script catches. */
  private passed?: Fault;

  private constructor(private readonly limits: SandboxLimits) {
    this.logs = new Logs(limits.logBytes);
    this.cpuMsLeft = limits.cpuMs;
  }

  static async create(wasm: WebAssembly.Module, limits: SandboxLimits): Promise<Machine> {
    const machine = new Machine(limits);
    await machine.boot(wasm);
    return machine;
  }

  start({ code: given, seed, at }: Start): Turn {
    const code = unfenced(given);
    return this.turn(at, () => {
      let refused!: JSException;
      for (const reading of readingsOf(code)) {
        const main = this.compile(reading);
        if (main instanceof JSException) refused = main;
        else return void this.callGuest('run', main, seed);
      }
      const thrown = thrownBy(refused);
      this.passed ??=
        thrown.name === 'SyntaxError' ? syntaxFault(thrown, code) : thrownFault(thrown, this.limits);
    });
  }

  answer({ id, at, json, error }: Answer): Turn {
    this.requests.answered(id);
    return this.turn(at, () => {
      this.callGuest('answer', id, json, LONG_DIGITS.test(json), error?.code, error?.message);
    });
  }

  private async boot(wasm: WebAssembly.Module): Promise<void> {
    const options: QuickJSOptions = {
      wasm,
      memoryLimit: this.limits.memoryBytes,
      maxStackSize: MAX_STACK_SIZE,
      timezoneOffset: 0,
      interruptHandler: () => this.mustStop(),
      onUnhandledRejection: (promise, reason, isHandled) => {
        if (!isHandled) return void this.unhandled.set(promise.identity, [promise.dup(), reason.dup()]);
        for (const handle of this.unhandled.get(promise.identity) ?? []) handle.dispose();
        this.unhandled.delete(promise.identity);
      },
      wasi: (memory) => ({
        clock_time_get: (_clock: number, _precision: bigint, resultAt: number) => {
          new DataView(memory.buffer).setBigUint64(resultAt, (this.clockNs += CLOCK_TICK_NS), true);
          return 0;
        },
      }),
    };
    const vm = (this.vm = await QuickJS.create(options));
    const host = vm.newObject();
    const request = vm.newFunction('request', (kind, payload, stack, walkId) =>
      vm.newNumber(
        this.request(kind!.toString(), payload!, lineIn(stack!.toString()), walkId!.toNumber() || undefined),
      ),
    );
    const log = vm.newFunction('log', (line) => {
      this.logs.add(line!.toString());
      return vm.undefined;
    });
    const settle = vm.newFunction('settle', (hasThrown, value) => {
      this.settled = { hasThrown: vm.dump(hasThrown!) === true, value: value!.dup() };
      return vm.undefined;
    });
    for (const [name, method] of Object.entries({ request, log, settle })) vm.setProp(host, name, method);
    const setUp = vm.evalCode(`(${setUpGuest.toString()})`, 'hatchway');
    this.guest = vm.callFunction(setUp, vm.undefined, host, vm.newNumber(this.limits.argumentBytes));
  }

  private compile(program: string): JSValueHandle | JSException {
    try {
      return this.vm.evalCode(program, SCRIPT_FILE);
    } catch (error) {
      if (error instanceof JSException) return error;
      throw error;
    }
  }

  private request(kind: string, payload: JSValueHandle, line?: number, walkId?: number): number {
    const { requests, limits } = this;
    const callKind = CALL_KINDS.find((known) => known === kind);
    if (callKind && requests.calls < limits.calls)
      return requests.addCall({ kind: callKind, json: payload, line, walkId });
    if (!callKind && requests.sleeps < limits.calls * SLEEPS_PER_CALL)
      return requests.addSleep(payload.toNumber(), line);
    this.passed ??= { ...callFault(limits, callKind ? 'calls' : 'sleeps'), line };
    return 0;
  }

  private mustStop(): boolean {
    if (performance.now() > this.deadline) this.passed ??= cpuFault(this.limits);
    // The limit counts what is allocated. A heap with many holes takes more than that.
    if (this.vm.getLinearMemorySize() > 2 * this.limits.memoryBytes) this.passed ??= memoryFault(this.limits);
    return this.passed !== undefined;
  }

  private turn(at: number, begin: () => void): Turn {
    const atNs = BigInt(at) * 1_000_000n;
    if (atNs > this.clockNs) this.clockNs = atNs;
    const startedNs = this.clockNs;
    this.deadline = performance.now() + this.cpuMsLeft;
    let requests: Turn['requests'] = [];
    let ending: Ending | undefined;
    try {
      begin();
      while (!this.mustStop() && this.vm.executePendingJobs(100) > 0);
      if (!this.passed) {
        requests = this.requests.release();
        ending = this.ending();
      }
    } catch (error) {
      const fault = thrownFault(thrownBy(error as Error), this.limits);
      if (this.passed) this.passed.line ??= fault.line;
      ending = { fault };
    }
    if (this.passed) ending = { fault: this.passed };
    this.cpuMsLeft = this.deadline - performance.now();
    return {
      requests: ending ? [] : requests,
      logs: this.logs.changes(),
      ending,
      hasReadClock: this.clockNs !== startedNs,
      cpuMsLeft: this.cpuMsLeft,
      memoryBytes: this.vm.getLinearMemorySize(),
    };
  }

  /** Gives nothing while the script, or a call that it did not await, has more to do. */
  private ending(): Ending | undefined {
    const { settled, warnings } = this;
    if (settled?.hasThrown) return { fault: this.faultOf(settled.value) };
    const { open } = this.requests;
    if (!settled && open.size > 0) return undefined;
    for (const request of open.values()) {
      if (request.kind === 'sleep' && request.ms > LONG_SLEEP_MS) continue;
      if (warnings.size === 0)
        warnings.add(`The script returned without awaiting line ${request.line}. It was waited for.`);
      return undefined;
    }

    // A rejection may be handled late, as when several calls are started and then awaited in turn.
    for (const [, reason] of this.unhandled.values()) {
      const fault = this.faultOf(reason);
      return { fault: { ...fault, message: `${fault.message} (Nothing awaited this promise.)` } };
    }
    if (!settled) return { fault: STALLED };
    const [sleep] = open.values();
    if (sleep)
      warnings.add(`The sleep on line ${sleep.line} was not awaited, so what follows it did not run.`);
    const valueJson = this.callGuest('valueToJson', settled.value);
    return { valueJson: valueJson!, warnings: [...warnings] };
  }

  private faultOf(reason: JSValueHandle): Fault {
    const { name, message, stack, call } = JSON.parse(this.callGuest('describe', reason)!) as Thrown;
    return thrownFault({ name: `${name}`, message: `${message}`, stack: `${stack}`, call }, this.limits);
  }

  private callGuest(name: keyof Guest, ...args: unknown[]): string | undefined {
    const { vm } = this;
    const handles = args.map((arg) =>
      typeof arg === 'object' ? (arg as JSValueHandle).dup() : vm.hostToHandle(arg),
    );
    try {
      return this.guest
        .getProp(name)
        .consume((method) => vm.callFunction(method, vm.undefined, ...handles))
        .consume((result) => (result.isString ? result.toString() : undefined));
    } finally {
      for (const handle of handles) handle.dispose();
    }
  }
}

/** Also for an error of the thread's own, such as when its stack runs out before the machine's does. */
function thrownBy({ name, message, stack = '' }: Error): Thrown {
  return { name, message, stack };
}
