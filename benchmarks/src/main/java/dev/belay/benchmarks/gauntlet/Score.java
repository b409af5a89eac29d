package dev.belay.benchmarks.gauntlet;

import java.time.Duration;

/**
 * What one or more conversations came to. A task is a conversation.
 *
 * @param writes those that the user intended
 * @param writesCompleted those applied exactly once and confirmed, in a task that needed no person
 * @param duplicates writes that were applied more than once, in whole or in part
 * @param duplicatesByClient those of them that were not the network's doing
 * @param falseReports writes of which the model was told "done" or "failed", against the books
 * @param completed tasks with every write completed
 * @param completedInOneVisit those of them that the user did not have to come back for
 * @param longestWait how long a user waited for the message that brought them back
 * @param toAPerson tasks that the user gave up on, or that were left to an operator
 * @param requests all that were sent to the service: reads, writes and look-ups
 */
record Score(
        int tasks,
        int writes,
        int writesCompleted,
        int duplicates,
        int duplicatesByClient,
        int falseReports,
        int completed,
        int completedInOneVisit,
        Duration longestWait,
        int toAPerson,
        int requests) {
    static final Score NONE = new Score(0, 0, 0, 0, 0, 0, 0, 0, Duration.ZERO, 0, 0);

    Score plus(Score other) {
        return new Score(
                tasks + other.tasks,
                writes + other.writes,
                writesCompleted + other.writesCompleted,
                duplicates + other.duplicates,
                duplicatesByClient + other.duplicatesByClient,
                falseReports + other.falseReports,
                completed + other.completed,
                completedInOneVisit + other.completedInOneVisit,
                longestWait.compareTo(other.longestWait) > 0 ? longestWait : other.longestWait,
                toAPerson + other.toAPerson,
                requests + other.requests);
    }
}
