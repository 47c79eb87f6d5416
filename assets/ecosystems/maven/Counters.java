package vulntrial;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;

/** The coverage agent. Its counters live in a mapped file, so a crash or a kill loses none. */
public final class Counters {
  private static final long CAPACITY = 1 << 20;
  private static LongBuffer counts;

  public static void premain(String tools, Instrumentation instrumentation) throws Exception {
    File table = File.createTempFile("java.", ".probes", new File(System.getenv("VULNTRIAL_REPORTS")));
    counts = map(new File(table + ".counts"));
    LastLook.schedule(new File(table.getParentFile(), "report." + table.getName()));
    // ASM stays in a loader of its own, since the project may use another version of it.
    URL[] jars = {new File(tools, "probes.jar").toURI().toURL()};
    Class<?> probes = new URLClassLoader(jars, null).loadClass("vulntrial.Probes");
    instrumentation.addTransformer((ClassFileTransformer) probes.getConstructor(File.class).newInstance(table));
  }

  private static LongBuffer map(File path) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
      return file.getChannel()
          .map(FileChannel.MapMode.READ_WRITE, 0, CAPACITY * Long.BYTES)
          .order(ByteOrder.nativeOrder())
          .asLongBuffer();
    }
  }

  public static void hit(int probe) {
    counts.put(probe, counts.get(probe) + 1);
  }
}
