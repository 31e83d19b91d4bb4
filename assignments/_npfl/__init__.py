"""The environments and modules of the courses NPFL122 and NPFL139. Students can read all of this folder."""
