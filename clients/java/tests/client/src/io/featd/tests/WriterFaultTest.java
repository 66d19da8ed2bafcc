package io.featd.tests;

import static io.featd.tests.Checks.eventually;
import static io.featd.tests.Checks.fails;
import static io.featd.tests.Checks.verdicts;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.featd.client.BackgroundWriter;
import io.featd.client.FeatdClient;
import io.featd.client.Mutation;
import io.featd.client.Outcome;
import io.featd.client.WriteException;
import io.featd.v1.WriteRequest;
import io.featd.v1.WriteResponse.Verdict;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WriterFaultTest {
  private static final Duration NEVER = Duration.ofDays(1);

  private final FakeServer server = new FakeServer();
  private final FeatdClient client = server.client().build();
  private final BackgroundWriter.Builder patient = client.writer("t").linger(NEVER).retryFor(NEVER);

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  private static Mutation untimed(String key) {
    return Mutation.fullRow(key).build();
  }

  private static Mutation timed(String key) {
    return Mutation.fullRow(key).set("ts", 1000).build();
  }

  private void answer(Verdict... verdicts) {
    server.writeScript.add(() -> List.of(verdicts));
  }

  private void fail(Status status) {
    server.writeScript.add(
        () -> {
          throw status.asRuntimeException();
        });
  }

  private List<Outcome> failuresOf(Mutation... mutations) {
    BackgroundWriter writer = patient.build();
    List.of(mutations).forEach(writer::add);
    return assertThrows(WriteException.class, writer::close).failures();
  }

  @Test
  void batchesGoByRowsBytesAndTime() {
    server.start();
    BackgroundWriter writer = patient.batch(2, 1000).build();
    Stream.of("a", "b", "c").forEach(key -> writer.add(untimed(key)));
    eventually(() -> writer.count(Verdict.APPLIED) == 2);
    writer.flush();
    writer.add(Mutation.fullRow("d").set("blob", new byte[1000]).build());
    eventually(() -> writer.count(Verdict.APPLIED) == 4);
    client.writer("t").build().add(untimed("e"));
    eventually(() -> server.writtenKeys().equals(List.of("ab", "c", "d", "e")));
  }

  @Test
  void laterRowsWaitForRetries() {
    server.start();
    answer(Verdict.UNAVAILABLE, Verdict.APPLIED);
    fail(Status.RESOURCE_EXHAUSTED.withDescription("the queue is full; try again later"));
    try (BackgroundWriter writer = patient.build()) {
      writer.add(untimed("a"));
      writer.add(untimed("b"));
      writer.add(Mutation.partial("a").build());
    }
    assertEquals(List.of("ab", "a", "a", "a"), server.writtenKeys());
    assertEquals(WriteRequest.Mode.FULL_ROW, server.writes.get(2).getMode());
    assertEquals(WriteRequest.Mode.PARTIAL, server.writes.get(3).getMode());
  }

  @Test
  void unknownIsRetriedOnlyWithAnEventTime() {
    server.start();
    answer(Verdict.UNKNOWN, Verdict.UNKNOWN);
    assertEquals("b", failuresOf(timed("a"), untimed("b")).get(0).mutation().key());
    fail(Status.UNAVAILABLE);
    List<Outcome> failures = failuresOf(timed("c"), untimed("d"));
    assertEquals(List.of(Verdict.UNKNOWN), verdicts(failures));
    assertEquals(Status.Code.UNAVAILABLE, failures.get(0).cause().orElseThrow().code());
    assertEquals(List.of("ab", "a", "cd", "c"), server.writtenKeys());
  }

  @Test
  void retryNeverPassesTheKeysLaterRow() {
    server.start();
    answer(Verdict.UNKNOWN, Verdict.UNKNOWN);
    assertEquals(2, failuresOf(timed("a"), untimed("a")).size());
    assertEquals(List.of("aa"), server.writtenKeys());
  }

  @Test
  void retryKnowsEachSpellingOfTheKey() {
    server.start();
    answer(Verdict.UNKNOWN, Verdict.UNKNOWN, Verdict.UNKNOWN);
    assertEquals(2, failuresOf(timed("1"), timed("-1"), untimed("+01.0")).size());
    assertEquals(List.of("1-1+01.0", "-1"), server.writtenKeys());
  }

  @Test
  void refusedRetryLeavesTheRowUnknown() {
    server.start();
    answer(Verdict.UNKNOWN);
    fail(Status.PERMISSION_DENIED);
    assertEquals(List.of(Verdict.UNKNOWN), verdicts(failuresOf(timed("a"))));
  }

  @Test
  void fullWriterBlocksUntilTheServerIsUp() throws InterruptedException {
    try (BackgroundWriter writer = patient.buffer(2, 1 << 20).build()) {
      AtomicInteger added = new AtomicInteger();
      Thread producer =
          new Thread(
              () ->
                  Stream.of("a", "b", "c")
                      .forEach(
                          key -> {
                            writer.add(untimed(key));
                            added.incrementAndGet();
                          }));
      producer.start();
      eventually(() -> added.get() == 2 && producer.getState() == Thread.State.WAITING);
      server.start();
      producer.join();
    }
    assertEquals(List.of("ab", "c"), server.writtenKeys());
  }

  @Test
  void backlogFailsInBoundedTime() {
    // With a second of retries for each batch, this would outlast the test's timeout.
    BackgroundWriter writer = patient.batch(1, 1000).retryFor(Duration.ofSeconds(1)).build();
    IntStream.range(0, 1000).forEach(n -> writer.add(untimed("k" + n)));
    assertEquals(1000, assertThrows(WriteException.class, writer::close).failureCount());
    assertEquals(1000, writer.count(Verdict.UNAVAILABLE));
  }

  @Test
  void closeMakesNoMoreCallsToSilentServer() {
    server.start();
    patient.retryFor(Duration.ZERO);
    fail(Status.DEADLINE_EXCEEDED);
    List<Outcome> failures = failuresOf(timed("a"), Mutation.partial("a").build());
    assertEquals(List.of(Verdict.UNKNOWN, Verdict.UNAVAILABLE), verdicts(failures));
    assertEquals(1, server.headers.size());
  }

  @Test
  void closeTriesEachCallWhileTheServerAnswers() {
    server.start();
    patient.retryFor(Duration.ZERO);
    answer(Verdict.UNAVAILABLE);
    assertEquals(1, failuresOf(untimed("a"), Mutation.partial("b").build()).size());
    assertEquals(List.of("a", "b"), server.writtenKeys());
  }

  @Test
  void interruptedCloseReportsWhatWasLeft() {
    BackgroundWriter writer = patient.build();
    writer.add(untimed("a"));
    Thread.currentThread().interrupt();
    WriteException error = assertThrows(WriteException.class, writer::close);
    assertTrue(Thread.interrupted());
    assertEquals(List.of(Verdict.UNAVAILABLE), verdicts(error.failures()));
  }

  @Test
  void listenerFaultsReachTheCaller() {
    server.start();
    AtomicReference<BackgroundWriter> writer = new AtomicReference<>();
    writer.set(patient.onOutcome(outcome -> writer.get().flush()).build());
    writer.get().add(untimed("a"));
    writer.get().add(untimed("b"));
    fails(IllegalStateException.class, "listener", writer.get()::flush);
    assertEquals(2, writer.get().count(Verdict.APPLIED));
  }
}
