export interface RepeatOptions {
  /** The number of matches that the fault applies to. Default: 1. `Infinity` applies it to all matches. */
  times?: number;
}

/** Pending faults, oldest first. Each applies a limited number of times. */
export class FaultRules<Subject, Fault> {
  private rules: { matches: (subject: Subject) => boolean; remainingCount: number; fault: Fault }[] = [];

  get isEmpty(): boolean {
    return this.rules.length === 0;
  }

  add({ times = 1 }: RepeatOptions, matches: (subject: Subject) => boolean, fault: Fault): void {
    if (times > 0) this.rules.push({ matches, remainingCount: times, fault });
  }

  /** Returns the oldest fault that matches `subject`, and decrements its `remainingCount`. */
  take(subject: Subject): Fault | undefined {
    const rule = this.rules.find(({ matches }) => matches(subject));
    if (rule && --rule.remainingCount <= 0) this.rules.splice(this.rules.indexOf(rule), 1);
    return rule?.fault;
  }

  clear(): void {
    this.rules = [];
  }
}
