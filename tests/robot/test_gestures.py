import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot.errors import RobotError
from robot.gestures import Gesture, poses_of
from robot.poses import REST, Pose, motion_json, paced

LIMITS = {
    "BODY_Y": (-61, 61),
    "L_SHOU": (-180, 60),
    "L_ELBO": (-90, 65),
    "R_SHOU": (-60, 180),
    "R_ELBO": (-65, 90),
    "HEAD_Y": (-85, 85),
    "HEAD_P": (-27, 5),
    "HEAD_R": (-30, 30),
}
anywhere = st.fixed_dictionaries({name: st.integers(*limits) for name, limits in LIMITS.items()})


@pytest.mark.parametrize("gesture", Gesture)
@given(start=anywhere, speech_s=st.floats(0, 30), start_known=st.booleans())
def test_from_any_pose_a_gesture_keeps_the_limits_and_ends_at_rest(gesture, start, speech_s, start_known):
    steps = json.loads(motion_json(paced(poses_of(gesture, speech_s), start if start_known else {})))
    for step in steps:
        assert step.keys() == {"Msec", "ServoMap"} and step["ServoMap"].keys() == LIMITS.keys()
        for name, angle in step["ServoMap"].items():
            assert LIMITS[name][0] <= angle <= LIMITS[name][1]
            assert 1000 * abs(angle - start[name]) <= 150 * step["Msec"]
        start = step["ServoMap"]
    assert start == dict.fromkeys(LIMITS, 0) | {"L_SHOU": -90, "R_SHOU": 90}


def test_no_two_gestures_are_alike():
    assert len({motion_json(poses_of(gesture, 2)) for gesture in Gesture}) == 8


@given(st.floats(0.8, 60))
def test_talking_lasts_as_long_as_the_speech_and_never_repeats_a_beat(speech_s):
    motion = paced(poses_of(Gesture.TALK, speech_s), REST)
    assert sum(pose.travel_ms for pose in motion) / 1000 == pytest.approx(speech_s, abs=0.1)
    assert all(one.angles != other.angles for one, other in pairwise(motion))


@pytest.mark.parametrize(
    ("travel_ms", "angles", "cause"),
    [
        (500, {"HEAD_X": 0}, "no servo 'HEAD_X'"),
        (500, {"head_y": 0}, "no servo 'head_y'"),
        (500, {"HEAD_Y": "10"}, "whole degrees"),
        (500, {"HEAD_Y": 10.9}, "whole degrees"),
        (500, {"HEAD_Y": True}, "whole degrees"),
        (500, {"HEAD_P": 20}, "from -27 to 5"),
        (500, {"R_SHOU": -30, "R_ELBO": 80}, "right hand could hit the head"),
        (500, {"L_SHOU": 30, "L_ELBO": -80}, "left hand could hit the head"),
        (50, {"HEAD_Y": 10}, "at least 200"),
    ],
)
def test_an_unsafe_pose_cannot_be_made(travel_ms, angles, cause):
    with pytest.raises(RobotError, match=cause):
        Pose(travel_ms, angles)
