package io.featd.client;

import io.featd.v1.DeleteRequest;
import io.featd.v1.FeaturesGrpc;
import io.featd.v1.WriteRequest;
import io.featd.v1.WriteResponse;
import io.featd.v1.WriteResponse.Verdict;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends one batch, and sends again those of its rows for which that is safe. */
final class Delivery {
  private static final int MAX_ROW_BYTES = 15 << 20;

  private final Call call;
  private final String table;
  private final List<Mutation> mutations;
  private final Outcome[] outcomes;
  // Asked for only after an UNKNOWN, and never kept longer: the table may be made anew.
  private String eventTimeField;

  private Delivery(Call call, String table, Batch batch) {
    this.call = call;
    this.table = table;
    this.mutations = batch.mutations();
    this.outcomes = new Outcome[mutations.size()];
  }

  /** Gives an outcome for each mutation, also if every attempt fails. */
  static CompletableFuture<List<Outcome>> send(Call call, String table, Batch batch) {
    Mutation first = batch.mutations().get(0);
    if (first.bytes() > MAX_ROW_BYTES) { // Such a row is alone in its batch.
      String problem = "its " + first.bytes() + " bytes are too large for a row";
      return CompletableFuture.completedFuture(
          List.of(new Outcome(first, Verdict.INVALID, problem, null)));
    }
    Delivery delivery = new Delivery(call, table, batch);
    return delivery
        .attempt(IntStream.range(0, delivery.outcomes.length).boxed().collect(Collectors.toList()))
        .thenApply(done -> Arrays.asList(delivery.outcomes));
  }

  /** Sends any number of mutations, and fails with a WriteException if one of them does. */
  static CompletableFuture<List<Outcome>> sendAll(
      Call call, String table, List<Mutation> mutations) {
    Outcome[] all = new Outcome[mutations.size()];
    CompletableFuture<Void> start = new CompletableFuture<>();
    CompletableFuture<Void> sent = start;
    for (Batch batch : Batch.plan(mutations)) {
      sent =
          sent.thenCompose(before -> send(call, table, batch))
              .thenAccept(
                  outcomes -> {
                    for (int i = 0; i < outcomes.size(); i++) {
                      all[batch.position(i)] = outcomes.get(i);
                    }
                  });
    }
    start.complete(null);
    return sent.thenApply(
        done -> {
          List<Outcome> failures =
              Stream.of(all).filter(Outcome::isFailure).collect(Collectors.toList());
          if (!failures.isEmpty()) {
            throw new WriteException(failures, failures.size());
          }
          return List.of(all);
        });
  }

  private CompletableFuture<Void> attempt(List<Integer> rows) {
    CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
    return Futures.recover(
            request(rows).thenAccept(response -> noteVerdicts(rows, response)),
            error -> {
              rows.forEach(row -> note(row, Outcome.ofFailedCall(mutations.get(row), error)));
              return done;
            })
        .thenCompose(noted -> learnEventTimeField(rows))
        .thenCompose(
            learnt -> {
              List<Integer> again = safeToRetry(rows);
              return again.isEmpty() ? done : call.afterPause(() -> attempt(again), done);
            });
  }

  private CompletableFuture<WriteResponse> request(List<Integer> rows) {
    Mutation first = mutations.get(0);
    if (first.kind() == Mutation.Kind.DELETE) {
      DeleteRequest.Builder delete =
          DeleteRequest.newBuilder().setTable(table).setEventTimeMs(first.deleteTimeMs());
      rows.forEach(row -> delete.addKeys(mutations.get(row).key()));
      return call.once(FeaturesGrpc.getDeleteMethod(), delete.build());
    }
    WriteRequest.Builder write = WriteRequest.newBuilder().setTable(table);
    if (first.kind() == Mutation.Kind.PARTIAL) {
      write.setMode(WriteRequest.Mode.PARTIAL);
    }
    rows.forEach(row -> write.addRows(mutations.get(row).toRow()));
    return call.once(FeaturesGrpc.getWriteMethod(), write.build());
  }

  private void noteVerdicts(List<Integer> rows, WriteResponse response) {
    if (response.getVerdictsCount() != rows.size()) {
      throw new FeatdException(Status.INTERNAL.withDescription("the reply lacks verdicts"), true);
    }
    Map<Integer, String> problems = new HashMap<>();
    response.getProblemsList().forEach(each -> problems.put(each.getRow(), each.getMessage()));
    for (int i = 0; i < rows.size(); i++) {
      Mutation mutation = mutations.get(rows.get(i));
      String problem = problems.getOrDefault(i, "");
      note(rows.get(i), new Outcome(mutation, response.getVerdicts(i), problem, null));
    }
  }

  private void note(int row, Outcome outcome) {
    // A retry that fails does not settle whether the attempt before it was applied.
    boolean staysUnknown = outcomes[row] != null && isUnknown(row) && outcome.isFailure();
    outcomes[row] =
        staysUnknown
            ? new Outcome(
                outcome.mutation(),
                Verdict.UNKNOWN,
                outcome.message(),
                outcome.cause().orElse(null))
            : outcome;
  }

  private boolean isUnknown(int row) {
    return outcomes[row].verdict() == Verdict.UNKNOWN;
  }

  private CompletableFuture<Void> learnEventTimeField(List<Integer> rows) {
    if (eventTimeField != null || rows.stream().noneMatch(this::isUnknown)) {
      return CompletableFuture.completedFuture(null);
    }
    if (!call.hasTimeToRetry()) { // A silent server would take a second timeout over the question.
      eventTimeField = "";
      return CompletableFuture.completedFuture(null);
    }
    return call.table(table)
        .handle(
            (definition, error) -> {
              eventTimeField = error == null ? definition.getEventTimeField() : "";
              return null;
            });
  }

  /** Leaves out a row if a later one of its key may have been applied, and stays so. */
  private List<Integer> safeToRetry(List<Integer> rows) {
    List<Integer> again = new ArrayList<>();
    if (rows.stream().noneMatch(row -> outcomes[row].isFailure())) {
      return again;
    }
    Set<String> overtaken = new HashSet<>();
    for (int i = rows.size() - 1; i >= 0; i--) {
      int row = rows.get(i);
      Outcome outcome = outcomes[row];
      String key = Batch.identity(outcome.mutation().key());
      boolean isSafe =
          outcome.verdict() == Verdict.UNAVAILABLE
              || isUnknown(row) && outcome.mutation().hasEventTime(eventTimeField);
      boolean isRefused =
          outcome.cause().map(e -> !e.isTransient() && !e.mayHaveRun()).orElse(false);
      if (isSafe && !isRefused && !overtaken.contains(key)) {
        again.add(row);
      } else if (isUnknown(row) || !outcome.isFailure()) {
        overtaken.add(key);
      }
    }
    Collections.reverse(again);
    return again;
  }
}
