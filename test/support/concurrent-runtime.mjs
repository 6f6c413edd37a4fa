// Jest's runtime rejects a module load between tests, but it assumes that tests run one at a time. With
// `test.concurrent`, the end of one test would make a dynamic import fail in another that is still running.
import Runtime from "jest-runtime";

export default class ConcurrentRuntime extends Runtime {
  #runningCount = 0;

  enterTestCode() {
    this.#runningCount++;
    super.enterTestCode();
  }

  leaveTestCode() {
    if (--this.#runningCount === 0) super.leaveTestCode();
  }
}
