// Poses the drawing of Sota from its eight servo angles, in degrees. It faces us, so its left is our right.
// Points are [x, y, z]: to our right, down, and towards us.

const SHOULDER = { x: 44, y: 152 };
const UPPER_ARM = 34;
const FOREARM = 38;
const NECK = { y: 128, toHead: 54 };
const SEEN_FROM_ABOVE = 0.06; // what comes towards us sinks a little

const sin = (degrees) => Math.sin((degrees * Math.PI) / 180);
const cos = (degrees) => Math.cos((degrees * Math.PI) / 180);

export function pose(svg, angles) {
  const part = (name) => svg.querySelector(`[data-part="${name}"]`);
  const move = (name, transform) => part(name).setAttribute("transform", transform);
  const yaw = angles.BODY_Y + angles.HEAD_Y;

  move("chest", `translate(${22 * sin(angles.BODY_Y)}) scale(${cos(angles.BODY_Y)} 1)`);
  move("head", `translate(0 ${NECK.y}) rotate(${angles.HEAD_R}) translate(0 ${20 * sin(angles.HEAD_P) - NECK.toHead})`);
  move("face", `translate(${42 * sin(yaw)} ${60 * sin(angles.HEAD_P)}) scale(${0.6 + 0.4 * cos(yaw)} 1)`);
  move("ear-left", `translate(${71 * cos(Math.max(yaw, 0))} 4)`);
  move("ear-right", `translate(${-71 * cos(Math.min(yaw, 0))} 4)`);
  drawArm(part("arm-left"), 1, 90 + angles.L_SHOU, -angles.L_ELBO, angles.BODY_Y);
  drawArm(part("arm-right"), -1, 90 - angles.R_SHOU, angles.R_ELBO, angles.BODY_Y);
}

// The shoulder lifts the arm forwards from hanging; the elbow bends it in towards the body.
function drawArm(arm, side, lift, bend, turn) {
  const splay = 24 + 0.14 * Math.max(lift, 0); // more than the robot's, so that a raised arm clears the face
  const reach = ([x, y, z], length, out) => [
    x + side * length * sin(out),
    y + length * cos(out) * cos(lift),
    z + length * cos(out) * sin(lift),
  ];
  const shoulder = [side * SHOULDER.x, SHOULDER.y, 0];
  const elbow = reach(shoulder, UPPER_ARM, splay);
  const hand = reach(elbow, FOREARM, splay - bend);
  const points = [shoulder, elbow, hand].map(([x, y, z]) => [x * cos(turn) + z * sin(turn), y + z * SEEN_FROM_ABOVE]);

  for (const path of arm.querySelectorAll("path")) path.setAttribute("d", `M${points.join(" ")}`);
  arm.querySelector("circle").setAttribute("transform", `translate(${points[2]}) scale(${1 + hand[2] / 250})`);
}
