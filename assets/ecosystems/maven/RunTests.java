package vulntrial;

import java.util.Arrays;
import java.util.List;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the JUnit 3, 4 or 5 tests that its arguments name, each as CLASS or CLASS#METHOD. */
public final class RunTests implements TestExecutionListener {
  private int ran;
  private int failed;

  public static void main(String[] arguments) {
    List<String> wanted = Arrays.asList(arguments);
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    for (String name : wanted) request.selectors(DiscoverySelectors.selectClass(name.split("#")[0]));
    request.filters((PostDiscoveryFilter) test -> FilterResult.includedIf(isWanted(test, wanted)));
    request.configurationParameter("junit.platform.stacktrace.pruning.enabled", "false");
    // The harness's own limit tells a hang from a slow machine, which a test's cannot.
    request.configurationParameter("junit.jupiter.execution.timeout.mode", "disabled");
    RunTests listener = new RunTests();
    try {
      LauncherFactory.create().execute(request.build(), listener);
    } catch (Throwable error) {
      listener.fail("main", error);
    }
    System.out.println(listener.ran + " tests ran, with " + listener.failed + " failures");
    // A test may have left a thread running.
    System.exit(listener.failed > 0 ? 1 : listener.ran > 0 ? 0 : 127);
  }

  private static boolean isWanted(TestDescriptor test, List<String> wanted) {
    Object source = test.getSource().orElse(null);
    if (!(source instanceof MethodSource)) return true;
    MethodSource method = (MethodSource) source;
    String owner = method.getClassName().split("\\$")[0];
    return wanted.contains(owner) || wanted.contains(owner + "#" + method.getMethodName());
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest()) ran++;
    if (result.getStatus() == TestExecutionResult.Status.FAILED)
      fail(test.getLegacyReportingName(), result.getThrowable().orElseGet(AssertionError::new));
  }

  /** Prints a failure as the JVM prints an uncaught exception. */
  private void fail(String name, Throwable error) {
    failed++;
    synchronized (System.err) {
      System.err.print("\nException in thread \"" + name.replaceAll("[\"\\s]", " ") + "\" ");
      error.printStackTrace();
    }
  }
}
