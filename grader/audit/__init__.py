"""The audit: could a correct learner have done what the student's code did?"""
