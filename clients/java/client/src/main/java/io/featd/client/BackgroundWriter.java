package io.featd.client;

import io.featd.v1.WriteResponse.Verdict;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Writes to one table in batches, from a thread of its own. Any thread may use it.
 *
 * <p>One request is in flight at a time, with its retries, so a key's mutations are applied in the
 * order added. For more throughput, share the keys among several writers.
 */
public final class BackgroundWriter implements AutoCloseable {
  private static final Consumer<Outcome> NO_LISTENER = outcome -> {};

  private final Caller caller;
  private final String table;
  private final Duration retryFor;
  private final Consumer<Outcome> listener;
  private final Set<BackgroundWriter> openWriters;
  private final WriteQueue queue;
  private final Tally tally;
  private final Context.CancellableContext context = Context.ROOT.withCancellation();
  private final Thread thread = new Thread(this::run, "featd-writer");

  // These belong to that thread.
  private boolean isInOutage;
  private boolean isServerSilent;
  private long outageStartNs;

  private BackgroundWriter(Builder options) {
    caller = options.caller;
    table = options.table;
    retryFor = options.retryFor;
    listener = options.listener;
    tally = new Tally(listener == NO_LISTENER);
    openWriters = options.openWriters;
    queue =
        new WriteQueue(
            options.batchRows,
            options.batchBytes,
            options.linger,
            options.bufferRows,
            options.bufferBytes);
  }

  /**
   * Queues a mutation, and blocks while the buffer is full.
   *
   * @throws IllegalStateException if the writer is closed, or if it has no listener and 1,000
   *     failed rows (or 16 MiB) await a flush. The mutation is then not queued
   */
  public void add(Mutation mutation) {
    Objects.requireNonNull(mutation, "mutation");
    refuseListener();
    tally.requireRoom();
    try {
      queue.add(mutation);
    } catch (InterruptedException e) {
      throw Futures.interrupted();
    }
  }

  /**
   * Waits until everything added so far has its outcome.
   *
   * @throws WriteException if rows have failed since the last flush. The writer stays usable
   */
  public void flush() {
    refuseListener();
    try {
      queue.drain();
    } catch (InterruptedException e) {
      throw Futures.interrupted();
    }
    tally.report();
  }

  /** How many mutations have ended with this verdict since the writer was built. */
  public long count(Verdict verdict) {
    return tally.count(verdict);
  }

  /** Stops sending and retrying. What is unfinished fails, and {@link #close} reports it. */
  public void abort() {
    queue.close();
    context.close();
  }

  /**
   * Flushes, and ends the writer. An interrupt aborts it. If the server has gone silent, it takes
   * about {@link Builder#retryFor} and one timeout.
   *
   * @throws WriteException if rows have failed since the last flush
   */
  @Override
  public void close() {
    refuseListener();
    queue.close();
    boolean wasInterrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        wasInterrupted = true;
        abort();
      }
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
    openWriters.remove(this);
    tally.report();
  }

  private void refuseListener() {
    if (Thread.currentThread() == thread) {
      throw new IllegalStateException("a listener cannot wait for its own writer");
    }
  }

  private void run() {
    while (true) {
      List<WriteQueue.Entry> taken;
      try {
        taken = queue.take();
      } catch (InterruptedException e) {
        continue; // Only a listener can have done that, and the queued rows are still owed.
      }
      if (taken.isEmpty()) {
        return;
      }
      List<Mutation> mutations = new ArrayList<>(taken.size());
      taken.forEach(entry -> mutations.add(entry.mutation));
      long newestNs = taken.get(taken.size() - 1).addedNs;
      for (Batch batch : Batch.plan(mutations)) {
        deliver(batch, newestNs).forEach(this::report);
      }
      queue.finish(taken);
    }
  }

  private List<Outcome> deliver(Batch batch, long addedNs) {
    long nowNs = System.nanoTime();
    if (!isInOutage) {
      outageStartNs = nowNs;
    }
    // Rows that queued during an outage have waited already, so a backlog fails in bounded time.
    Duration spent = Duration.ofNanos(Math.min(nowNs - outageStartNs, nowNs - addedNs));
    Deadline giveUp = Call.after(retryFor.minus(spent));
    // Or a server that has gone silent would hold close up for a timeout for each call.
    if (isServerSilent && giveUp.isExpired() && queue.isClosed()) {
      String problem = "it was not sent, since the server had stopped answering";
      return failAll(batch, new FeatdException(Status.Code.UNAVAILABLE, problem));
    }
    List<Outcome> outcomes = send(batch, giveUp);
    isServerSilent = outcomes.stream().allMatch(BackgroundWriter::hadNoAnswer);
    isInOutage =
        outcomes.stream()
            .map(Outcome::verdict)
            .anyMatch(verdict -> verdict == Verdict.UNAVAILABLE || verdict == Verdict.UNKNOWN);
    return outcomes;
  }

  private List<Outcome> send(Batch batch, Deadline giveUp) {
    Call call = new Call(caller.transport(), context, giveUp, () -> Call.after(caller.timeout()));
    try {
      return Delivery.send(call, table, batch).join();
    } catch (RuntimeException | OutOfMemoryError e) {
      // If this thread died, flush would wait for ever.
      return failAll(batch, new FeatdException(Status.INTERNAL.withCause(e), true));
    }
  }

  private static List<Outcome> failAll(Batch batch, FeatdException error) {
    return batch.mutations().stream()
        .map(mutation -> Outcome.ofFailedCall(mutation, error))
        .collect(Collectors.toList());
  }

  private static boolean hadNoAnswer(Outcome outcome) {
    return outcome.cause().filter(e -> e.code() == Status.Code.DEADLINE_EXCEEDED).isPresent();
  }

  private void report(Outcome outcome) {
    tally.note(outcome);
    try {
      listener.accept(outcome);
    } catch (RuntimeException | Error e) {
      tally.noteListenerError(e);
    }
  }

  /** A writer's settings, from {@link FeatdClient#writer}. */
  public static final class Builder {
    private final Caller caller;
    private final String table;
    private final Set<BackgroundWriter> openWriters;
    private int batchRows = 1000;
    private long batchBytes = 1 << 20;
    private Duration linger = Duration.ofMillis(50);
    private int bufferRows = 20_000;
    private long bufferBytes = 32 << 20;
    private Duration retryFor = Duration.ofMinutes(1);
    private Consumer<Outcome> listener = NO_LISTENER;

    Builder(Caller caller, String table, Set<BackgroundWriter> openWriters) {
      this.caller = caller;
      this.table = Objects.requireNonNull(table, "table");
      this.openWriters = openWriters;
    }

    /** A batch is sent once it has this many rows or bytes. Default: 1,000, and 1 MiB. */
    public Builder batch(int rows, long bytes) {
      require(rows > 0 && bytes > 0, "a batch's rows and bytes must be positive");
      batchRows = rows;
      batchBytes = bytes;
      return this;
    }

    /** How long a row may wait for its batch to fill. Default: 50 ms. */
    public Builder linger(Duration time) {
      require(!time.isNegative(), "linger must not be negative");
      linger = time;
      return this;
    }

    /** {@code add} blocks while this much is unfinished. Default: 20,000 rows, and 32 MiB. */
    public Builder buffer(int rows, long bytes) {
      require(rows > 0 && bytes > 0, "the buffer's rows and bytes must be positive");
      bufferRows = rows;
      bufferBytes = bytes;
      return this;
    }

    /** How long a row is retried before it fails. Default: 1 minute. */
    public Builder retryFor(Duration time) {
      require(!time.isNegative(), "retryFor must not be negative");
      retryFor = time;
      return this;
    }

    /**
     * Is told of every mutation's outcome, on the writer's thread. It must not add to, flush or
     * close this writer. What it throws comes out of the next flush.
     */
    public Builder onOutcome(Consumer<Outcome> newListener) {
      listener = Objects.requireNonNull(newListener, "listener");
      return this;
    }

    /** Starts the writer. */
    public BackgroundWriter build() {
      BackgroundWriter writer = new BackgroundWriter(this);
      writer.thread.setDaemon(true);
      writer.thread.start();
      openWriters.add(writer);
      return writer;
    }

    private static void require(boolean condition, String message) {
      if (!condition) {
        throw new IllegalArgumentException(message);
      }
    }
  }
}
