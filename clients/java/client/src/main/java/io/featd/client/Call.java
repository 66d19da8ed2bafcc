package io.featd.client;

import io.featd.v1.CatalogGrpc;
import io.featd.v1.GetTableRequest;
import io.featd.v1.Table;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One call of the client's API: any number of attempts, under one deadline. */
final class Call {
  private static final long FIRST_PAUSE_MS = 10;
  private static final long LONGEST_PAUSE_MS = 500;

  private final Transport transport;
  private final Context context;
  private final Deadline deadline;
  private final Supplier<Deadline> attemptDeadline;
  private long pauseMs = FIRST_PAUSE_MS;

  Call(Transport transport, Context context, Deadline deadline) {
    this(transport, context, deadline, () -> deadline);
  }

  /** No retry starts after the deadline, but each attempt has a deadline of its own. */
  Call(
      Transport transport, Context context, Deadline deadline, Supplier<Deadline> attemptDeadline) {
    this.transport = transport;
    this.context = context;
    this.deadline = deadline;
    this.attemptDeadline = attemptDeadline;
  }

  static Deadline after(Duration time) {
    return Deadline.after(TimeUnit.NANOSECONDS.convert(time), TimeUnit.NANOSECONDS);
  }

  /**
   * The call for one part of a read with allow_partial. A server may wait out all the time that it
   * is given for a key that it cannot reach, so each part that is left has an equal share.
   */
  Call share(int partKeys, int keysLeft) {
    if (partKeys == keysLeft) {
      return this;
    }
    int partsLeft = (keysLeft + partKeys - 1) / partKeys;
    long shareNs = deadline.timeRemaining(TimeUnit.NANOSECONDS) / partsLeft;
    return new Call(transport, context, Deadline.after(shareNs, TimeUnit.NANOSECONDS));
  }

  boolean hasTimeToRetry() {
    return !deadline.isExpired();
  }

  <Q, R> CompletableFuture<R> once(MethodDescriptor<Q, R> method, Q request) {
    return transport.send(method, request, attemptDeadline.get(), context);
  }

  /** For a request that is harmless to repeat. */
  <Q, R> CompletableFuture<R> read(MethodDescriptor<Q, R> method, Q request) {
    return retry(() -> once(method, request), FeatdException::isTransient);
  }

  /** For a request that must not run twice. */
  <Q, R> CompletableFuture<R> change(MethodDescriptor<Q, R> method, Q request) {
    return retry(() -> once(method, request), error -> error.isTransient() && !error.mayHaveRun());
  }

  CompletableFuture<Table> table(String name) {
    return read(
        CatalogGrpc.getGetTableMethod(), GetTableRequest.newBuilder().setName(name).build());
  }

  <R> CompletableFuture<R> retry(
      Supplier<CompletableFuture<R>> attempt, Predicate<FeatdException> isWorthRetrying) {
    return Futures.recover(
        attempt.get(),
        error ->
            isWorthRetrying.test(error)
                ? afterPause(
                    () -> retry(attempt, isWorthRetrying), CompletableFuture.failedFuture(error))
                : CompletableFuture.failedFuture(error));
  }

  /** Backs off on this thread, and says whether to go on. */
  boolean pause() {
    return !Thread.currentThread().isInterrupted()
        && Futures.await(
            afterPause(
                () -> CompletableFuture.completedFuture(true),
                CompletableFuture.completedFuture(false)));
  }

  /** Backs off and goes on, unless the call is cancelled or has no time left for that. */
  <R> CompletableFuture<R> afterPause(
      Supplier<CompletableFuture<R>> next, CompletableFuture<R> otherwise) {
    long waitMs = ThreadLocalRandom.current().nextLong(pauseMs / 2, pauseMs + 1);
    pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
    if (context.isCancelled() || deadline.timeRemaining(TimeUnit.MILLISECONDS) <= waitMs) {
      return otherwise;
    }
    Executor later =
        CompletableFuture.delayedExecutor(waitMs, TimeUnit.MILLISECONDS, Runnable::run);
    return CompletableFuture.supplyAsync(next, later).thenCompose(Function.identity());
  }
}
