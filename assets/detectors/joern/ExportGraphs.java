import com.google.gson.Gson;
import flatgraph.Accessors;
import flatgraph.GNode;
import io.joern.c2cpg.C2Cpg;
import io.joern.c2cpg.Config;
import io.joern.c2cpg.Frontend;
import io.joern.x2cpg.passes.controlflow.CfgCreationPass;
import io.shiftleft.codepropertygraph.generated.Cpg;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.Pattern;
import scala.collection.Iterator;

/**
 * Reads the path of a folder from each line of its input. It prints a line of JSON for each function
 * that Joern finds in the folder's files, and then the line `done` or `failed`.
 */
public class ExportGraphs {
  /** `parent` is an index, and -1 for the function itself. */
  record Node(String kind, String name, String code, String type, int line, int parent) {}

  /** Nodes are in source order, each before its children. An edge is two indexes. */
  record Graph(String file, List<Node> nodes, List<int[]> control, List<int[]> declarations) {}

  /** Joern invents a declaration for a name that the function does not declare, and marks it and its uses so. */
  static final Pattern UNDECLARED = Pattern.compile("^<(unknown|global)> ");

  public static void main(String[] arguments) throws IOException {
    var folders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var output = new PrintWriter(System.out, false, StandardCharsets.UTF_8);
    System.setOut(System.err);
    for (String folder; (folder = folders.readLine()) != null; ) {
      try {
        export(folder, output);
        output.println("done");
      } catch (RuntimeException | StackOverflowError | OutOfMemoryError error) {
        output.println("failed");
      }
      output.flush();
    }
  }

  /** No pass that links files is run, so a function's graph does not depend on the other files. */
  static void export(String folder, PrintWriter output) {
    Config config = Frontend.defaultConfig().withInputPath(folder).withOutputPath("");
    var json = new Gson();
    try (Cpg cpg = new C2Cpg().createCpg(config).get()) {
      new CfgCreationPass(cpg).createAndApply();
      for (GNode method : listOf(cpg.graph().nodes("METHOD"))) {
        if (isDefinition(method)) output.println(json.toJson(graphOf(method)));
      }
    }
  }

  static boolean isDefinition(GNode method) {
    return !property(method, "IS_EXTERNAL", false) && !property(method, "NAME", "").equals("<global>");
  }

  static Graph graphOf(GNode method) {
    var indexes = new LinkedHashMap<GNode, Integer>();
    var nodes = new ArrayList<Node>();
    addTree(method, -1, indexes, nodes);
    return new Graph(property(method, "FILENAME", ""), nodes, edges(indexes, "CFG"), edges(indexes, "REF"));
  }

  static void addTree(GNode node, int parent, Map<GNode, Integer> indexes, List<Node> nodes) {
    if (node.label().equals("MODIFIER") || isInvented(node) || indexes.containsKey(node)) return;
    List<GNode> children = targets(node, "AST");
    children.sort(Comparator.comparingInt(child -> property(child, "ORDER", 0)));
    // The code of an inner node repeats that of its children.
    String code = children.isEmpty() ? UNDECLARED.matcher(property(node, "CODE", "")).replaceFirst("") : "";
    String name = property(node, "NAME", property(node, "CONTROL_STRUCTURE_TYPE", ""));
    String type = property(node, "TYPE_FULL_NAME", "");
    int index = nodes.size();
    indexes.put(node, index);
    nodes.add(new Node(node.label(), name, code, type, property(node, "LINE_NUMBER", 0), parent));
    for (GNode child : children) addTree(child, index, indexes, nodes);
  }

  static boolean isInvented(GNode node) {
    return node.label().equals("LOCAL") && UNDECLARED.matcher(property(node, "CODE", "")).find();
  }

  static List<int[]> edges(Map<GNode, Integer> indexes, String label) {
    var edges = new ArrayList<int[]>();
    for (var from : indexes.entrySet()) {
      var reached = new TreeSet<Integer>();
      for (GNode target : targets(from.getKey(), label)) {
        if (indexes.containsKey(target)) reached.add(indexes.get(target));
      }
      for (int to : reached) edges.add(new int[] {from.getValue(), to});
    }
    return edges;
  }

  static List<GNode> targets(GNode node, String label) {
    return listOf(Accessors.getNeighborsOut(node, node.graph.schema().getEdgeKindByLabel(label)));
  }

  @SuppressWarnings("unchecked")
  static <Value> Value property(GNode node, String name, Value absent) {
    var value = Accessors.getNodePropertyOptionCompat(node, node.graph.schema().getPropertyKindByName(name));
    return value.isEmpty() ? absent : (Value) value.get();
  }

  static List<GNode> listOf(Iterator<GNode> nodes) {
    var list = new ArrayList<GNode>();
    while (nodes.hasNext()) list.add(nodes.next());
    return list;
  }
}
