package dev.belay.failure;

import static dev.belay.Failure.notApplied;
import static dev.belay.Failure.unknown;
import static dev.belay.failure.Readings.read;
import static dev.belay.failure.Readings.readThrown;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.NextAction;
import dev.belay.Outcome;
import dev.langchain4j.exception.ToolErrorVisibleToLlm;
import dev.langchain4j.exception.ToolErrorVisibleToLlmException;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.NotFoundException;
import java.net.SocketTimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.IncorrectResultSizeDataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.web.server.ResponseStatusException;

/** The exceptions that an application's own code throws, in the terms of its framework. */
class FrameworkExceptionsTest extends ScriptedToolsFixture {
    @Test
    void aStatusIsReadUnlessItsCauseKnowsMore() {
        assertThat(read(new ResponseStatusException(HttpStatus.NOT_FOUND)))
                .isEqualTo(read(new NotFoundException()))
                .isEqualTo(notApplied(FailureClass.NOT_FOUND));
        assertThat(read(new ResponseStatusException(HttpStatus.BAD_REQUEST, "Failed", new SocketTimeoutException())))
                .isEqualTo(read(new BadRequestException(new SocketTimeoutException())))
                .isEqualTo(unknown(FailureClass.TRANSIENT));
    }

    @Test
    void aStatusOnAToolOfSeveralChangesGivesTheLineToAdd() {
        shop.fails(new ResponseStatusException(HttpStatus.NOT_FOUND, "No such order"));

        assertThat(history(call("checkOut")))
                .contains("rejectOn = org.springframework.web.server.ResponseStatusException.class");
    }

    @Test
    void aDeclaredStatusIsARejectionUnlessItTellsOfAnOutage() {
        kit.configure(builder -> builder.rejectOn(ResponseStatusException.class, NotFoundException.class));

        shop.fails(new ResponseStatusException(HttpStatus.NOT_FOUND, "No such order"));
        assertThat(call("checkOut").message()).contains("No such order");
        shop.fails(new NotFoundException("No such cart"));
        assertThat(call("checkOut").message()).contains("No such cart");
        shop.fails(new ResponseStatusException(HttpStatus.BAD_REQUEST, "The bank timed out"));
        assertThat(call("pay").effect()).isEqualTo(Effect.UNKNOWN);
        shop.fails(new ResponseStatusException(HttpStatus.BAD_GATEWAY, "No"));
        assertThat(call("checkOut").effect()).isEqualTo(Effect.UNKNOWN);
    }

    @Test
    void readsSpringsDataAccessExceptions() {
        JdbcTemplate database = new JdbcTemplate(new DriverManagerDataSource("jdbc:h2:mem:"));

        assertThat(readThrown(() -> database.queryForObject("select 1 where false", Integer.class)))
                .isEqualTo(notApplied(FailureClass.NOT_FOUND));
        assertThat(read(new OptimisticLockingFailureException("")))
                .isEqualTo(notApplied(FailureClass.CONFLICT).withRetryable(true));
        assertThat(read(new DuplicateKeyException(""))).isEqualTo(notApplied(FailureClass.CONFLICT));
        assertThat(read(new DuplicateKeyException(""), Readings.KEYED)).isEqualTo(unknown(FailureClass.CONFLICT));
        assertThat(read(new QueryTimeoutException(""))).isEqualTo(unknown(FailureClass.TRANSIENT));
    }

    @Test
    void tooManyRowsMayBeTheResultOfAChange() {
        shop.fails(new IncorrectResultSizeDataAccessException(1, 2));

        assertThat(call("pay").effect()).isEqualTo(Effect.UNKNOWN);
    }

    @Test
    @Tag("newer-langchain4j")
    void anErrorThatIsVisibleToTheModelIsTreatedAsAnErrorResult() {
        // As an Object, so that this class also loads with a LangChain4j that lacks the type.
        Object visible = ToolErrorVisibleToLlm.from("No such order");
        shop.fails((Exception) visible);
        Outcome read = call("quote");
        Outcome write = call("pay");

        assertThat(read.message()).contains("No such order");
        assertThat(read.nextAction()).isEqualTo(NextAction.REPORT_OR_REVISE);
        assertThat(write.message()).contains("No such order");
        assertThat(write.effect()).isEqualTo(Effect.UNKNOWN);
        assertThat(history(write)).contains("rejectOn = " + ToolErrorVisibleToLlmException.class.getName());
    }
}
