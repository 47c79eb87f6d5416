package vulntrial;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.*;

/**
 * Makes the classes of the audited files count their calls, lines and jumps. Row N of the table
 * describes counter N: the source file, the method, the kind, the line, the instruction and its target.
 */
public final class Probes implements ClassFileTransformer {
  private final List<String> audited = Arrays.asList(System.getenv("VULNTRIAL_JAVA_FILES").split("\n"));
  private final PrintWriter table;
  private int next;

  public Probes(File table) throws IOException {
    this.table = new PrintWriter(table, "UTF-8");
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    if (loader == null || name == null || old != null || isDependency(domain)) return null;
    String folder = "/" + name.substring(0, name.lastIndexOf('/') + 1);
    if (audited.stream().noneMatch(path -> path.substring(0, path.lastIndexOf('/') + 1).endsWith(folder))) return null;
    ClassNode type = new ClassNode();
    new ClassReader(bytes).accept(type, 0);
    String file = folder + type.sourceFile;
    if (audited.stream().noneMatch(path -> path.endsWith(file)) || !seesCounters(loader)) return null;
    synchronized (this) {
      for (MethodNode method : type.methods) instrument(file + "\t" + method.name + method.desc + name, method);
      table.flush();
    }
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.accept(writer);
    return writer.toByteArray();
  }

  /** A released version of the project can be among its own dependencies. */
  private static boolean isDependency(ProtectionDomain domain) {
    return domain != null
        && domain.getCodeSource() != null
        && String.valueOf(domain.getCodeSource().getLocation()).startsWith("file:/deps/");
  }

  private static boolean seesCounters(ClassLoader loader) {
    return loader.getResource("vulntrial/Counters.class") != null;
  }

  private void instrument(String owner, MethodNode method) {
    InsnList code = method.instructions;
    if (code.size() == 0 || (method.access & Opcodes.ACC_BRIDGE) != 0) return;
    List<AbstractInsnNode> original = Arrays.asList(code.toArray());
    int line = 0;
    boolean beginsLine = false;
    for (int at = 0; at < original.size(); at++) {
      AbstractInsnNode node = original.get(at);
      if (node instanceof LineNumberNode) {
        boolean isFirst = line == 0;
        line = ((LineNumberNode) node).line;
        beginsLine = true;
        if (isFirst) code.insert(probe(owner, "call", line, 0, 0));
      }
      if (node.getOpcode() < 0) continue;
      // A stack map frame knows a new object by the place of its NEW, so nothing may come before that.
      if (beginsLine && node.getOpcode() == Opcodes.NEW) code.insert(node, probe(owner, "line", line, at, 0));
      else if (beginsLine) code.insertBefore(node, probe(owner, "line", line, at, 0));
      beginsLine = false;
      if (!(node instanceof JumpInsnNode) || node.getOpcode() == Opcodes.GOTO) continue;
      int target = instructionFrom(original, original.indexOf(((JumpInsnNode) node).label));
      code.insertBefore(node, probe(owner, "jump", line, at, target));
      code.insert(node, probe(owner, "stay", line, at, instructionFrom(original, at + 1)));
    }
  }

  /** Skips labels, frames and line numbers. */
  private static int instructionFrom(List<AbstractInsnNode> nodes, int at) {
    while (at < nodes.size() && nodes.get(at).getOpcode() < 0) at++;
    return at;
  }

  private InsnList probe(String owner, String kind, int line, int at, int target) {
    table.println(owner + "\t" + kind + "\t" + line + "\t" + at + "\t" + target);
    InsnList code = new InsnList();
    code.add(new LdcInsnNode(next++));
    code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "vulntrial/Counters", "hit", "(I)V", false));
    return code;
  }
}
