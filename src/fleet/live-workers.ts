import type { BatchState } from './batch-state.js';
import type { Presence } from './messages.js';

/** Within this time every idle worker has answered an announcement. */
const ANSWER_MS = 3000;

/** The coordinator's view of which workers are alive, and which of them take part. */
export class LiveWorkers {
  private readonly seen = new Map<string, { text: string; at: number; presence: Presence }>();
  private live: Presence[] = [];
  private lastAccepted = performance.now();
  private saidWaiting = false;

  constructor(
    private readonly leaseMs: number,
    private readonly onNote: (message: string) => void,
  ) {}

  /** Trials that the fleet can run at once. */
  get slots(): number {
    return this.live.reduce((total, { slots }) => total + slots, 0);
  }

  /** Why to give up, once every worker has declined. With no worker at all, the run waits for one. */
  get refusal(): string | undefined {
    if (this.live.length === 0 || performance.now() - this.lastAccepted < ANSWER_MS) return undefined;
    return `every worker declines it. ${this.live[0]?.name}: ${this.live[0]?.refusal}`;
  }

  update(reported: Awaited<ReturnType<BatchState['workers']>>): void {
    const now = performance.now();
    for (const { id, text, presence } of reported) {
      const before = this.seen.get(id);
      if (before?.text === text) continue;
      this.seen.set(id, { text, at: now, presence });
      if (presence.refusal !== undefined && presence.refusal !== before?.presence.refusal)
        this.onNote(`Worker ${presence.name} declines: ${presence.refusal}`);
    }
    this.live = reported.flatMap(({ id }) => {
      const entry = this.seen.get(id);
      return entry && now - entry.at < this.leaseMs ? entry.presence : [];
    });
    if (this.live.some(({ refusal }) => refusal === undefined)) {
      this.lastAccepted = now;
      this.saidWaiting = false;
    } else if (this.live.length === 0 && now - this.lastAccepted > ANSWER_MS && !this.saidWaiting) {
      this.saidWaiting = true;
      this.onNote('Waiting for a worker. Start one with `vulntrial worker --queue URL`.');
    }
  }
}
