package io.featd.client;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A background writer's bounded queue. It decides when a batch is due, and who must wait. */
final class WriteQueue {
  /** A mutation, and when the queue took it. */
  static final class Entry {
    final Mutation mutation;
    final long addedNs = System.nanoTime();

    Entry(Mutation mutation) {
      this.mutation = mutation;
    }
  }

  private final int batchRows;
  private final long batchBytes;
  private final long lingerNs;
  private final int maxRows;
  private final long maxBytes;

  private final Deque<Entry> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private long sendingBytes;
  private long addedCount;
  private long finishedCount;
  private long urgentCount; // The rows up to here must not linger: somebody is waiting.
  private boolean isClosed;

  WriteQueue(int batchRows, long batchBytes, Duration linger, int maxRows, long maxBytes) {
    this.batchRows = batchRows;
    this.batchBytes = batchBytes;
    this.lingerNs = TimeUnit.NANOSECONDS.convert(linger);
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
  }

  synchronized void add(Mutation mutation) throws InterruptedException {
    while (!isClosed && !hasRoomFor(mutation)) {
      hurry();
      wait();
    }
    if (isClosed) {
      throw new IllegalStateException("the writer is closed");
    }
    waiting.add(new Entry(mutation));
    waitingBytes += mutation.bytes();
    addedCount++;
    if (waiting.size() == 1 || hasFullBatch()) {
      notifyAll();
    }
  }

  /** Waits for a batch to be due. Returns none once the queue is closed and empty. */
  synchronized List<Entry> take() throws InterruptedException {
    while (!isClosed && !hasFullBatch() && urgentCount <= finishedCount) {
      if (waiting.isEmpty()) {
        wait();
        continue;
      }
      long leftNs = lingerNs - (System.nanoTime() - waiting.peek().addedNs);
      if (leftNs <= 0) {
        break;
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNs);
    }
    List<Entry> taken = new ArrayList<>();
    while (!waiting.isEmpty() && taken.size() < batchRows && sendingBytes < batchBytes) {
      sendingBytes += waiting.peek().mutation.bytes();
      taken.add(waiting.remove());
    }
    waitingBytes -= sendingBytes;
    return taken;
  }

  /** Frees the room of the batch last taken. */
  synchronized void finish(List<Entry> taken) {
    finishedCount += taken.size();
    sendingBytes = 0;
    notifyAll();
  }

  /** Waits for the rows added so far, but not for those that other threads add meanwhile. */
  synchronized void drain() throws InterruptedException {
    long wanted = addedCount;
    hurry();
    while (finishedCount < wanted) {
      wait();
    }
  }

  synchronized void close() {
    isClosed = true;
    notifyAll();
  }

  synchronized boolean isClosed() {
    return isClosed;
  }

  private void hurry() {
    if (urgentCount < addedCount) {
      urgentCount = addedCount;
      notifyAll();
    }
  }

  private boolean hasFullBatch() {
    return waiting.size() >= batchRows || waitingBytes >= batchBytes;
  }

  private boolean hasRoomFor(Mutation mutation) {
    long held = addedCount - finishedCount;
    return held == 0
        || held < maxRows && waitingBytes + sendingBytes + mutation.bytes() <= maxBytes;
  }
}
