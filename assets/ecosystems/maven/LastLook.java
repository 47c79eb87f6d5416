package vulntrial;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;

/** Writes every thread's stack shortly before the run's time limit. */
final class LastLook {
  static void schedule(File report) {
    String deadline = System.getenv("VULNTRIAL_DEADLINE");
    if (deadline == null) return;
    Thread watcher = new Thread(() -> {
      try {
        Thread.sleep(Math.max(0, Instant.parse(deadline).toEpochMilli() - System.currentTimeMillis()));
        write(report);
      } catch (InterruptedException | IOException error) {
        error.printStackTrace();
      }
    }, "vulntrial");
    watcher.setDaemon(true);
    watcher.start();
  }

  private static void write(File report) throws IOException {
    try (PrintWriter out = new PrintWriter(report, "UTF-8")) {
      Thread.getAllStackTraces().forEach((thread, frames) -> {
        // The JVM also calls a thread runnable while it waits for a socket, in native code.
        boolean running = thread.getState() == Thread.State.RUNNABLE && frames.length > 0 && !frames[0].isNativeMethod();
        out.println("Java thread " + (running ? "running" : "waiting"));
        for (StackTraceElement frame : frames) out.println("\tat " + frame);
      });
    }
  }
}
