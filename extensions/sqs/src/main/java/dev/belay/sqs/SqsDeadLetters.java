package dev.belay.sqs;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.belay.DeadLetter;
import dev.belay.DeadLetterSink;
import dev.belay.Operations;
import dev.belay.spi.ExceptionLog;
import dev.belay.sqs.Redrive.Fate;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageRequest;

/**
 * Sends dead letters to an SQS queue, standard or FIFO, and redrives them from it. Pass it to {@code
 * Belay.builder().deadLetters(...)}. It does not close the client. Thread-safe.
 *
 * <p>A message's body is the letter as JSON: {@code operationId}, {@code revision}, {@code tool}, {@code argumentHash},
 * {@code tenant}, {@code owner}, {@code state}, {@code failureClass}, {@code attempts}, {@code action} and {@code
 * since}.
 */
public final class SqsDeadLetters implements DeadLetterSink {
    private static final Logger LOG = LoggerFactory.getLogger(SqsDeadLetters.class);
    private static final int HIDDEN_SECONDS = 15 * 60;
    private static final int EMPTY_POLLS = 3;

    private final SqsClient sqs;
    private final String queueUrl;

    /** A queue whose URL ends in {@code .fifo} is taken to be a FIFO queue. */
    public SqsDeadLetters(SqsClient sqs, String queueUrl) {
        this.sqs = sqs;
        this.queueUrl = queueUrl;
    }

    @Override
    public void deliver(DeadLetter letter) throws JsonProcessingException {
        SendMessageRequest.Builder request =
                SendMessageRequest.builder().queueUrl(queueUrl).messageBody(Letters.write(letter));
        if (queueUrl.endsWith(".fifo")) {
            // A group for each letter, so that one which is kept holds up no other.
            String id = letter.operationId() + ":" + letter.revision();
            request.messageGroupId(id).messageDeduplicationId(id);
        }
        sqs.sendMessage(request.build());
    }

    /**
     * Goes through the queue once. Each operation that still waits is reconciled, and then retried if that is safe. A
     * letter starts at most one round of attempts, however often it is delivered and however many redrives run at once.
     * It never overrules a refusal, even if given a view from {@link Operations#despite}.
     *
     * <p>A letter is deleted once its operation has been attempted or has settled, or if it awaits approval. A round
     * that fails sends a new letter. A letter is kept if:
     *
     * <ul>
     *   <li>another operation may have done the same. It stays until a person withdraws the operation or overrules the
     *       refusal, or it expires;
     *   <li>its operation is in doubt, and was neither settled nor attempted;
     *   <li>no attempt could be made, as behind an open breaker, or this process lacks the tool and has only asked a
     *       worker;
     *   <li>its operation is deferred and has no {@code @OperationKey}, and a newer call of that tool in its
     *       conversation, which gets its turn first, is still deferred or awaits approval and was not refused;
     *   <li>its action is neither {@code RETRY_OR_WITHDRAW} nor {@code RESOLVE}, so that a person must read it;
     *   <li>it is no letter, or the ledger knows less than it does. Its id is logged, and it counts as unreadable.
     * </ul>
     *
     * <p>A kept letter is hidden until the redrive ends, or for 15 minutes if that crashes. The redrive ends after
     * three empty polls in a row, of two seconds each.
     *
     * @param by who asked, for each operation's history
     * @throws SdkException if SQS fails; it is safe to redrive again
     */
    public RedriveReport redrive(Operations operations, String by) {
        Redrive redrive = new Redrive(operations, by);
        Map<String, Fate> fates = new HashMap<>();
        // What stays in the queue is hidden until the end, so that it never stands in front of the rest.
        Map<String, Message> held = new HashMap<>();
        try {
            for (List<Message> batch = receive(); !batch.isEmpty(); batch = receive()) {
                batch.forEach(message -> held.put(message.messageId(), message));
                for (Message message : batch) {
                    if (fates.computeIfAbsent(message.messageId(), id -> handle(message, redrive)) == Fate.DELETED) {
                        delete(message, held);
                    }
                }
            }
            revisitPostponed(redrive, fates, held);
        } finally {
            held.values().forEach(this::release);
        }
        return new RedriveReport(
                redrive.outcomes(),
                Collections.frequency(fates.values(), Fate.DELETED),
                Collections.frequency(fates.values(), Fate.KEPT)
                        + Collections.frequency(fates.values(), Fate.POSTPONED),
                Collections.frequency(fates.values(), Fate.UNREADABLE));
    }

    /** It ends, because each pass but the last leaves fewer letters postponed. */
    private void revisitPostponed(Redrive redrive, Map<String, Fate> fates, Map<String, Message> held) {
        boolean moved = true;
        while (moved) {
            moved = false;
            for (Message message : List.copyOf(held.values())) {
                if (fates.get(message.messageId()) == Fate.POSTPONED) {
                    Fate fate = handle(message, redrive);
                    fates.put(message.messageId(), fate);
                    moved |= fate != Fate.POSTPONED;
                    if (fate == Fate.DELETED) {
                        delete(message, held);
                    }
                }
            }
        }
    }

    private void delete(Message message, Map<String, Message> held) {
        sqs.deleteMessage(request -> request.queueUrl(queueUrl).receiptHandle(message.receiptHandle()));
        held.remove(message.messageId());
    }

    /** Even a long poll can come back empty from a queue that is not, so only several in a row end the redrive. */
    private List<Message> receive() {
        List<Message> batch = List.of();
        for (int polls = 0; batch.isEmpty() && polls < EMPTY_POLLS; polls++) {
            batch = poll();
        }
        return batch;
    }

    private List<Message> poll() {
        return sqs.receiveMessage(request -> request.queueUrl(queueUrl)
                        .maxNumberOfMessages(10)
                        .waitTimeSeconds(2)
                        .visibilityTimeout(HIDDEN_SECONDS))
                .messages();
    }

    private static Fate handle(Message message, Redrive redrive) {
        Fate fate = Letters.read(message.body()).map(redrive::handle).orElse(Fate.UNREADABLE);
        if (fate == Fate.UNREADABLE) {
            LOG.warn("Message {} is not a letter that this ledger knows, and stays in the queue", message.messageId());
        }
        return fate;
    }

    private void release(Message message) {
        try {
            sqs.changeMessageVisibility(request -> request.queueUrl(queueUrl)
                    .receiptHandle(message.receiptHandle())
                    .visibilityTimeout(0));
        } catch (SdkException e) {
            ExceptionLog.warn(LOG, "Message " + message.messageId() + " stays hidden for up to 15 minutes", e);
        }
    }
}
