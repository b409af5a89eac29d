package dev.belay.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.opentest4j.TestAbortedException;

class ToolFixturesTest {
    @TestFactory
    Stream<DynamicTest> soundToolsSurviveEveryFailure() {
        return Stream.of("price", "keyed", "reconciled", "bare", "confirmed", "repeatable", "ordered", "watched")
                .flatMap(tool -> fixtures(tool).failures());
    }

    @TestFactory
    List<DynamicTest> soundToolsKeepTheirWord() {
        return List.of(
                repeatCheck("keyed"),
                repeatCheck("stock"),
                reconcilerCheck("reconciled"),
                repeatCheck("ordered"),
                reconcilerCheck("watched"),
                fixtures("ordered").lateCommit(),
                fixtures("watched").lateCommit(),
                fixtures("keyed").undo(),
                fixtures("keyed").lateCommit(),
                fixtures("reconciled").lateCommit(),
                fixtures("bare").lateCommit(),
                fixtures("repeatable").lateCommit(),
                fixtures("confirmed").refusal("{\"item\":\"gold\"}"),
                fixtures("price").unsupportedResult(" "),
                fixtures("reconciled").unsupportedResult(" "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"boastful", "pile"})
    void aFalseClaimToBeIdempotentIsCaught(String tool) {
        assertThatThrownBy(repeatCheck(tool).getExecutable()::execute)
                .hasMessageContaining("changes at the service to be 1, but found 2");
    }

    @Test
    void aReconcilerThatLooksInTheWrongPlaceIsCaught() {
        assertThatThrownBy(reconcilerCheck("boastful").getExecutable()::execute)
                .hasMessageContaining("to be APPLIED, but found UNKNOWN");
    }

    @Test
    void aReconcilerThatGivesUpTooSoonIsCaught() {
        assertThatThrownBy(fixtures("hasty").lateCommit().getExecutable()::execute)
                .hasMessageContaining("changes at the service to be 1, but found");
    }

    @Test
    void aRefusalThatIsUndeclaredOrFollowsAChangeIsCaught() {
        String tea = "{\"item\":\"tea\"}";
        assertThatThrownBy(fixtures("broken").refusal(tea).getExecutable()::execute)
                .hasMessageContaining("name its exception in rejectOn");
        assertThatThrownBy(fixtures("tardy").refusal(tea).getExecutable()::execute)
                .hasMessageContaining("changes at the service to be 0, but found 1");
    }

    @Test
    void aReferenceThatChangesOnAReplayIsCaught() {
        assertThatThrownBy(repeatCheck("forgetful").getExecutable()::execute)
                .hasMessageContaining("the reference of the second Pending");
    }

    @Test
    void anUndoThatIsMadeTwiceIsCaught() {
        assertThatThrownBy(fixtures("reconciled").undo().getExecutable()::execute)
                .hasMessageContaining("changes at the service to be 2, but found 3");
    }

    @Test
    void anUndoThatIsNoToolIsTestedThroughItsOriginal() {
        assertThatThrownBy(repeatCheck("takeBack").getExecutable()::execute)
                .hasMessageContaining("Point the fixtures at keyed");
    }

    @Test
    void aResultThatNothingChecksIsCaught() {
        assertThatThrownBy(fixtures("bare").unsupportedResult(" ").getExecutable()::execute)
                .hasMessageContaining("Nothing refused the result");
    }

    @Test
    void aFixtureThatDoesNotApplySaysWhy() {
        assertThatThrownBy(repeatCheck("bare").getExecutable()::execute)
                .isInstanceOf(TestAbortedException.class)
                .hasMessageContaining("is not @Idempotent");
        assertThatThrownBy(fixtures("prompt").lateCommit().getExecutable()::execute)
                .isInstanceOf(TestAbortedException.class)
                .hasMessageContaining("promises that no request lands this late");
    }

    private static DynamicTest repeatCheck(String tool) {
        return fixtures(tool).declarations().toList().get(0);
    }

    private static DynamicTest reconcilerCheck(String tool) {
        return fixtures(tool).declarations().toList().get(1);
    }

    private static ToolFixtures fixtures(String tool) {
        return new ToolFixtures(tool, "{\"item\":\"tea\"}", kit -> {
            DeclaredTools tools = new DeclaredTools();
            kit.tools(tools);
            return tools.books::size;
        });
    }
}
