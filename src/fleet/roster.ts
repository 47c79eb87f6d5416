import type { Board } from './board.js';
import type { Presence } from './messages.js';

/** Long enough for every idle worker to have answered. */
const ANSWER_MS = 3000;

/** The coordinator's view of which workers are alive, and which of them take part. */
export class Roster {
  private readonly seen = new Map<string, { text: string; at: number; presence: Presence }>();
  private live: Presence[] = [];
  private lastHope = performance.now();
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
    if (this.live.length === 0 || performance.now() - this.lastHope < ANSWER_MS) return undefined;
    return `every worker declines it. ${this.live[0]?.name}: ${this.live[0]?.refusal}`;
  }

  update(attendance: Awaited<ReturnType<Board['attendance']>>): void {
    const now = performance.now();
    for (const { id, text, presence } of attendance) {
      const before = this.seen.get(id);
      if (before?.text === text) continue;
      this.seen.set(id, { text, at: now, presence });
      if (presence.refusal !== undefined && presence.refusal !== before?.presence.refusal)
        this.onNote(`Worker ${presence.name} declines: ${presence.refusal}`);
    }
    this.live = attendance.flatMap(({ id }) => {
      const entry = this.seen.get(id);
      return entry && now - entry.at < this.leaseMs ? entry.presence : [];
    });
    if (this.live.some(({ refusal }) => refusal === undefined)) {
      this.lastHope = now;
      this.saidWaiting = false;
    } else if (this.live.length === 0 && now - this.lastHope > ANSWER_MS && !this.saidWaiting) {
      this.saidWaiting = true;
      this.onNote('Waiting for a worker. Start one with `vulntrial worker --queue URL`.');
    }
  }
}
